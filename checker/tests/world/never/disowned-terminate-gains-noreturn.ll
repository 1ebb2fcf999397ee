; This need not be the library's `std::terminate`.
; NEVER: proved
; SOURCE: disowned-terminate-gains-noreturn.before.ll
; FUNCTION: f

declare void @_ZSt9terminatev() "no-builtins" noreturn

define void @f() {
  call void @_ZSt9terminatev()
  ret void
}
