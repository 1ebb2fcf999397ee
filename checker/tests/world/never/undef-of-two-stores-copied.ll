; Each store chooses anew, so the two bytes of the result may differ.
; NEVER: proved

define i16 @src(i1 %c) {
  %a = alloca i16
  %b = alloca i16
  %x = sext i1 %c to i16
  ret i16 %x
}

define i16 @tgt(i1 %c) {
  %a = alloca i16
  %b = alloca i16
  %x = sext i1 %c to i16
  store i16 %x, ptr %a
  store i16 %x, ptr %b
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 1, i1 false)
  %r = load i16, ptr %a
  ret i16 %r
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
