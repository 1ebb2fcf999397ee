; ffs counts from one, and gives zero for zero.
; EXPECT: langref proved

define i32 @src(i32 noundef %x) {
  %r = call i32 @ffs(i32 %x)
  ret i32 %r
}

define i32 @tgt(i32 noundef %x) {
  %z = call i32 @llvm.cttz.i32(i32 %x, i1 true)
  %n = add i32 %z, 1
  %c = icmp eq i32 %x, 0
  %r = select i1 %c, i32 0, i32 %n
  ret i32 %r
}

declare i32 @llvm.cttz.i32(i32, i1)
declare i32 @ffs(i32)
