; For a NaN the source passes poison to @g. The target's `noundef` on that call makes it undefined.
; NEVER: proved

declare void @g(float)
define void @k(float noundef %x) {
  call void @g(float nofpclass(nan) %x)
  ret void
}

define void @src(float %x) {
  call void @k(float %x)
  ret void
}

define void @tgt(float %x) {
  call void @g(float noundef nofpclass(nan) %x)
  ret void
}
