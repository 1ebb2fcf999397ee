; @g may call @f, so neither @f nor @k is `norecurse`.
; NEVER: proved
; SOURCE: norecurse-in-a-circle.before.ll
; FUNCTION: f

declare void @g()
define internal void @k() norecurse {
  call void @g()
  ret void
}
define void @f() norecurse {
  call void @k()
  ret void
}
