; A callee writes straight to the destination of a copy, before that is started.
; EXPECT: langref refuted

define void @src() {
entry:
  %a = alloca i32
  %t = alloca i32
  call void @llvm.lifetime.start.p0(ptr %t)
  call void @nocap(ptr %t)
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %t, i64 4, i1 false)
  call void @llvm.lifetime.end.p0(ptr %t)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

define void @tgt() {
entry:
  %a = alloca i32
  call void @nocap(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

declare void @use(ptr)
declare void @nocap(ptr captures(none))
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
