; For a NaN the source passes poison. The target's new `noundef` makes that undefined.
; NEVER: proved

declare void @g(float)

define void @src(float noundef %x) {
  call void @g(float nofpclass(nan) %x)
  ret void
}

define void @tgt(float noundef %x) {
  call void @g(float noundef nofpclass(nan) %x)
  ret void
}
