; The argument of an intrinsic becomes `noundef`.
; EXPECT: langref refuted

define i32 @src(i32 %x) {
entry:
  %v = call i32 @llvm.ctpop.i32(i32 %x)
  ret i32 %v
}

define i32 @tgt(i32 %x) {
entry:
  %v = call i32 @llvm.ctpop.i32(i32 noundef %x)
  ret i32 %v
}

declare i32 @llvm.ctpop.i32(i32)
