; NEVER: proved
; %x may be `select i1 undef, i8 1, i8 2`. Then the count of its bits is well defined, and %x is not.

declare i8 @llvm.ctpop.i8(i8)

define noundef i8 @src(i8 %x) {
  %count = call i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %count
}

define noundef i8 @tgt(i8 %x) {
  %count = call i8 @llvm.ctpop.i8(i8 %x)
  %odd = trunc i8 %x to i1
  br i1 %odd, label %done, label %done
done:
  ret i8 %count
}
