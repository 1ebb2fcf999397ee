; A volatile write to a byte that is not yet initialised is undefined.
; NEVER: proved

define void @src(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
  store i32 1, ptr %p
  ret void
}

define void @tgt(ptr initializes((0, 4)) %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
  store i32 1, ptr %p
  ret void
}
