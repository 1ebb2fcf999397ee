; @p has become fastcc, and the second call in the target still uses the C convention.
; NEVER: proved
; SOURCE: repeated-call-old-convention.before.ll
; FUNCTION: f

define internal fastcc i32 @p(i32 %x) nounwind willreturn memory(none) {
  ret i32 %x
}
define i32 @f(i32 noundef %x) {
  %a = call fastcc i32 @p(i32 %x)
  %b = call i32 @p(i32 %x)
  ret i32 %b
}
