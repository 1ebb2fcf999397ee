; Only the inner loop has to end in the source. The target says so of the outer one too.
; NEVER: proved

@tgt.resumers = private constant [3 x ptr] [ptr @tgt.resume, ptr @tgt.resume, ptr @tgt.resume]

define ptr @src() presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  br label %outer
outer:
  %x = call i1 @more() memory(none)
  br i1 %x, label %inner, label %done
inner:
  %y = call i1 @again() memory(none)
  br i1 %y, label %inner, label %next, !llvm.loop !0
next:
  br label %outer
done:
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  %waits = icmp eq i8 %how, -1
  br i1 %waits, label %out, label %resumed
resumed:
  %dead = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %dead)
  br label %out
out:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

define ptr @tgt() {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr @tgt, ptr @tgt.resumers)
  %mem = call ptr @malloc(i64 32)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  store ptr @tgt.resume, ptr %hdl
  %destroy = getelementptr i8, ptr %hdl, i64 8
  store ptr @tgt.resume, ptr %destroy
  br label %outer
outer:
  %x = call i1 @more() memory(none)
  br i1 %x, label %inner, label %done
inner:
  %y = call i1 @again() memory(none)
  br i1 %y, label %inner, label %next, !llvm.loop !0
next:
  br label %outer, !llvm.loop !2
done:
  ret ptr %hdl
}

define internal fastcc void @tgt.resume(ptr align 8 dereferenceable(32) %hdl) {
entry:
  call void @free(ptr %hdl)
  ret void
}

declare i1 @again()

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
!2 = distinct !{!2, !1}

declare ptr @malloc(i64)
declare void @free(ptr)
declare i1 @more()
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)
