; `putchar` returns a character or `EOF`, so this range holds.
; NEVER: refuted

declare i32 @putchar(i32)
define void @src()  {
  call i32 @putchar(i32 97)
  ret void
}
define void @tgt()  {
  call noundef range(i32 -1, 256) i32 @putchar(i32 97)
  ret void
}
