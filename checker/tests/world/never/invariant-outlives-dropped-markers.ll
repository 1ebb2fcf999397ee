; The invariant ends with the first lifetime of %a. The target has only one, and stores to it.
; NEVER: proved

declare void @peek(ptr readonly captures(none)) nounwind

define void @k(ptr %a) {
  %i = call ptr @llvm.invariant.start.p0(i64 4, ptr %a)
  ret void
}

define void @src() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a
  call void @k(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 2, ptr %a
  call void @peek(ptr %a)
  ret void
}

define void @tgt() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a
  call void @k(ptr %a)
  store i32 2, ptr %a
  call void @peek(ptr %a)
  ret void
}
