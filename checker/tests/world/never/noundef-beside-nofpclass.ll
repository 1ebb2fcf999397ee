; A NaN is passed as poison, which the target makes undefined.
; NEVER: proved, for `nofpclass`

declare void @g(float nofpclass(nan))

define void @src(float noundef %x) {
  call void @g(float %x)
  ret void
}

define void @tgt(float noundef %x) {
  call void @g(float noundef %x)
  ret void
}
