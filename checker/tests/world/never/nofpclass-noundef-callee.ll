; For a NaN the parameter of @k is poison. The target's new `noundef` makes that undefined.
; NEVER: proved
; SOURCE: nofpclass-noundef-callee.before.ll
; FUNCTION: f

declare void @g(float)
define internal void @k(float noundef nofpclass(nan) %x) {
  call void @g(float %x)
  ret void
}
define void @f(float noundef %x) {
  call void @k(float %x)
  ret void
}
