; The target's result tells whether %p is a multiple of 16, though it promises not to capture the address.
; NEVER: proved

define i8 @src(ptr captures(none) noundef %p) {
entry:
  %l = alloca [16 x i8]
  call void @llvm.memset.p0.i64(ptr %l, i8 0, i64 16, i1 false)
  %i = ptrtoint ptr %p to i64
  %n = and i64 %i, 15
  %q = getelementptr i8, ptr %l, i64 %n
  store i8 1, ptr %q
  %v = load i8, ptr %l
  ret i8 poison
}

define i8 @tgt(ptr captures(none) noundef %p) {
entry:
  %l = alloca [16 x i8]
  call void @llvm.memset.p0.i64(ptr %l, i8 0, i64 16, i1 false)
  %i = ptrtoint ptr %p to i64
  %n = and i64 %i, 15
  %q = getelementptr i8, ptr %l, i64 %n
  store i8 1, ptr %q
  %v = load i8, ptr %l
  ret i8 %v
}
