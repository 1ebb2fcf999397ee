declare void @_ZSt9terminatev() "no-builtins"
define void @f() {
  call void @_ZSt9terminatev()
  ret void
}
