; A function's prefix holds the variable's address, so other code may write it.
; NEVER: proved

@g = internal global i32 1
define void @w() prefix ptr @g {
ret void
}
define i32 @src()  {
  %r = load i32, ptr @g
  ret i32 %r
}
define i32 @tgt()  {
  ret i32 1
}
