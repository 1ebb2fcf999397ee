; A value that equals a literal need not be known to be constant.
; NEVER: proved

define i1 @src(i32 noundef %x) {
  %c = icmp eq i32 %x, 3
  br i1 %c, label %a, label %b
a:
  %r = call i1 @llvm.is.constant.i32(i32 3)
  ret i1 %r
b:
  ret i1 false
}

define i1 @tgt(i32 noundef %x) {
  %c = icmp eq i32 %x, 3
  br i1 %c, label %a, label %b
a:
  %r = call i1 @llvm.is.constant.i32(i32 %x)
  ret i1 %r
b:
  ret i1 false
}
