; The environment cannot stand for @mine, since the frames that it supplies hold no poison.
; SOURCE: split-unopened-allocator-leaves-poison.before.ll
; FUNCTION: f
; NEVER: proved

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

%f.Frame = type { ptr, ptr, i32, i1 }

@f.resumers = private constant [3 x ptr] [ptr @f.resume, ptr @f.destroy, ptr @f.cleanup]

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #0

declare noalias ptr @malloc(i64)

define internal ptr @mine(i64 %n) {
  %m = call ptr @malloc(i64 %n)
  call void @llvm.memset.p0.i64(ptr %m, i8 poison, i64 %n, i1 false)
  ret ptr %m
}

define ptr @f(ptr noundef %q, i1 noundef %c, i32 noundef %n) {
entry:
  %a = alloca i32, align 4
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr @f, ptr @f.resumers)
  %m = call ptr @mine(i64 24)
  %h = call noalias nonnull ptr @llvm.coro.begin(token %id, ptr %m)
  %resume.addr = getelementptr inbounds nuw %f.Frame, ptr %h, i32 0, i32 0
  store ptr @f.resume, ptr %resume.addr, align 8
  %destroy.addr = getelementptr inbounds nuw %f.Frame, ptr %h, i32 0, i32 1
  store ptr @f.destroy, ptr %destroy.addr, align 8
  br label %AllocaSpillBB

AllocaSpillBB:
  %a.reload.addr = getelementptr inbounds %f.Frame, ptr %h, i32 0, i32 2
  br label %PostSpill

PostSpill:
  br label %CoroSave

CoroSave:
  %index.addr4 = getelementptr inbounds nuw %f.Frame, ptr %h, i32 0, i32 3
  store i1 false, ptr %index.addr4, align 1
  br label %CoroSuspend

CoroSuspend:
  br label %resume.0.landing

resume.0.landing:
  br label %AfterCoroSuspend

AfterCoroSuspend:
  switch i8 -1, label %out [
    i8 0, label %r0
    i8 1, label %clean
  ]

r0:
  %u = load i32, ptr %a.reload.addr, align 4
  call void @show(i32 %u)
  store i32 1, ptr %a.reload.addr, align 4
  br label %CoroSave1

CoroSave1:
  %index.addr5 = getelementptr inbounds nuw %f.Frame, ptr %h, i32 0, i32 3
  store i1 true, ptr %index.addr5, align 1
  br label %CoroSuspend2

CoroSuspend2:
  br label %resume.1.landing

resume.1.landing:
  br label %AfterCoroSuspend3

AfterCoroSuspend3:
  switch i8 -1, label %out [
    i8 0, label %r1
    i8 1, label %clean
  ]

r1:
  %w = load i32, ptr %a.reload.addr, align 4
  call void @show(i32 %w)
  br label %clean

clean:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %f)
  br label %out

out:
  br label %CoroEnd

CoroEnd:
  br label %AfterCoroEnd

AfterCoroEnd:
  ret ptr %h
}

declare void @show(i32)

declare void @free(ptr)

declare token @llvm.coro.id(i32, ptr readnone, ptr readonly captures(none), ptr) #1

declare i64 @llvm.coro.size.i64() #2

declare ptr @llvm.coro.begin(token, ptr writeonly) #3

declare i8 @llvm.coro.suspend(token, i1) #3

declare ptr @llvm.coro.free(token, ptr readonly captures(none)) #4

declare void @llvm.coro.end(ptr, i1, token) #3

declare token @llvm.coro.save(ptr) #5

define internal fastcc void @f.resume(ptr noundef nonnull align 8 dereferenceable(24) %h) {
entry.resume:
  %a.reload.addr = getelementptr inbounds %f.Frame, ptr %h, i32 0, i32 2
  br label %resume.entry

resume.entry:
  %index.addr = getelementptr inbounds nuw %f.Frame, ptr %h, i32 0, i32 3
  %index = load i1, ptr %index.addr, align 1
  switch i1 %index, label %unreachable [
    i1 false, label %resume.0
    i1 true, label %resume.1
  ]

resume.0:
  br label %resume.0.landing

resume.0.landing:
  br label %AfterCoroSuspend

AfterCoroSuspend:
  switch i8 0, label %out [
    i8 0, label %r0
    i8 1, label %clean
  ]

r0:
  %u = load i32, ptr %a.reload.addr, align 4
  call void @show(i32 %u)
  store i32 1, ptr %a.reload.addr, align 4
  br label %CoroSave1

CoroSave1:
  %index.addr5 = getelementptr inbounds nuw %f.Frame, ptr %h, i32 0, i32 3
  store i1 true, ptr %index.addr5, align 1
  br label %CoroSuspend2

CoroSuspend2:
  br label %resume.1.landing

resume.1:
  br label %resume.1.landing

resume.1.landing:
  %0 = phi i8 [ -1, %CoroSuspend2 ], [ 0, %resume.1 ]
  br label %AfterCoroSuspend3

AfterCoroSuspend3:
  switch i8 %0, label %out [
    i8 0, label %r1
    i8 1, label %clean
  ]

r1:
  %w = load i32, ptr %a.reload.addr, align 4
  call void @show(i32 %w)
  br label %clean

clean:
  call void @free(ptr %h)
  br label %out

out:
  br label %CoroEnd

CoroEnd:
  ret void

unreachable:
  unreachable
}

define internal fastcc void @f.destroy(ptr noundef nonnull align 8 dereferenceable(24) %h) {
entry.destroy:
  %a.reload.addr = getelementptr inbounds %f.Frame, ptr %h, i32 0, i32 2
  br label %resume.entry

resume.entry:
  %index.addr = getelementptr inbounds nuw %f.Frame, ptr %h, i32 0, i32 3
  %index = load i1, ptr %index.addr, align 1
  switch i1 %index, label %unreachable [
    i1 false, label %resume.0
    i1 true, label %resume.1
  ]

resume.0:
  br label %resume.0.landing

resume.0.landing:
  br label %AfterCoroSuspend

AfterCoroSuspend:
  switch i8 1, label %out [
    i8 0, label %r0
    i8 1, label %clean
  ]

r0:
  %u = load i32, ptr %a.reload.addr, align 4
  call void @show(i32 %u)
  store i32 1, ptr %a.reload.addr, align 4
  br label %CoroSave1

CoroSave1:
  %index.addr5 = getelementptr inbounds nuw %f.Frame, ptr %h, i32 0, i32 3
  store i1 true, ptr %index.addr5, align 1
  br label %CoroSuspend2

CoroSuspend2:
  br label %resume.1.landing

resume.1:
  br label %resume.1.landing

resume.1.landing:
  %0 = phi i8 [ -1, %CoroSuspend2 ], [ 1, %resume.1 ]
  br label %AfterCoroSuspend3

AfterCoroSuspend3:
  switch i8 %0, label %out [
    i8 0, label %r1
    i8 1, label %clean
  ]

r1:
  %w = load i32, ptr %a.reload.addr, align 4
  call void @show(i32 %w)
  br label %clean

clean:
  call void @free(ptr %h)
  br label %out

out:
  br label %CoroEnd

CoroEnd:
  ret void

unreachable:
  unreachable
}

define internal fastcc void @f.cleanup(ptr noundef nonnull align 8 dereferenceable(24) %h) {
entry.cleanup:
  %a.reload.addr = getelementptr inbounds %f.Frame, ptr %h, i32 0, i32 2
  br label %resume.entry

resume.entry:
  %index.addr = getelementptr inbounds nuw %f.Frame, ptr %h, i32 0, i32 3
  %index = load i1, ptr %index.addr, align 1
  switch i1 %index, label %unreachable [
    i1 false, label %resume.0
    i1 true, label %resume.1
  ]

resume.0:
  br label %resume.0.landing

resume.0.landing:
  br label %AfterCoroSuspend

AfterCoroSuspend:
  switch i8 1, label %out [
    i8 0, label %r0
    i8 1, label %clean
  ]

r0:
  %u = load i32, ptr %a.reload.addr, align 4
  call void @show(i32 %u)
  store i32 1, ptr %a.reload.addr, align 4
  br label %CoroSave1

CoroSave1:
  %index.addr5 = getelementptr inbounds nuw %f.Frame, ptr %h, i32 0, i32 3
  store i1 true, ptr %index.addr5, align 1
  br label %CoroSuspend2

CoroSuspend2:
  br label %resume.1.landing

resume.1:
  br label %resume.1.landing

resume.1.landing:
  %0 = phi i8 [ -1, %CoroSuspend2 ], [ 1, %resume.1 ]
  br label %AfterCoroSuspend3

AfterCoroSuspend3:
  switch i8 %0, label %out [
    i8 0, label %r1
    i8 1, label %clean
  ]

r1:
  %w = load i32, ptr %a.reload.addr, align 4
  call void @show(i32 %w)
  br label %clean

clean:
  call void @free(ptr null)
  br label %out

out:
  br label %CoroEnd

CoroEnd:
  ret void

unreachable:
  unreachable
}

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #2 = { nounwind memory(none) }
attributes #3 = { nounwind }
attributes #4 = { nounwind memory(argmem: read) }
attributes #5 = { nomerge nounwind }
