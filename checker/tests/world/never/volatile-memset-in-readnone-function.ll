; A volatile write has an effect even on a local, so a call of this function may not be dropped.
; NEVER: proved

define void @src() {
  %p = alloca i32
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
  ret void
}

define void @tgt() memory(none) {
  %p = alloca i32
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
  ret void
}
