; NEVER: proved, for `win64cc`
; The declaration now has another convention than the call, which is UB.
; SOURCE: decl-cc-changed.before.ll
declare win64cc void @h(i32)
define void @f() {
  call void @h(i32 1)
  ret void
}
