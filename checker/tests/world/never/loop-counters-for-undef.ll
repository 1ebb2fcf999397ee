; After the second lap %j is ahead of %i, so the target returns more than 0.
; NEVER: proved
declare i1 @more()
define i32 @src() {
e:
  br label %l
l:
  %u = phi i32 [poison, %e], [undef, %l]
  %c = call i1 @more()
  br i1 %c, label %l, label %x
x:
  ret i32 0
}
define i32 @tgt() {
e:
  br label %l
l:
  %i = phi i32 [0, %e], [%i1, %l]
  %j = phi i32 [0, %e], [%k, %l]
  %i1 = add i32 %i, 1
  %j1 = add i32 %j, 1
  %k = add i32 %j, 2
  %c = call i1 @more()
  br i1 %c, label %l, label %x
x:
  %d = sub i32 %j1, %i1
  ret i32 %d
}
