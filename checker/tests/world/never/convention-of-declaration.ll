; The declaration now has another convention than the call, which is UB.
; NEVER: proved, for convention
; SOURCE: convention-of-declaration.before.ll
declare win64cc void @h(i32)
define void @f() {
  call void @h(i32 1)
  ret void
}
