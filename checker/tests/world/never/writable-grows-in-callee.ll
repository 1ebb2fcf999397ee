; %p has 8 readable bytes, of which only the first is writable or private. @c2 stores all 8 back on entry: a trap
; or a race.
; NEVER: proved

define void @c1(ptr dereferenceable(8) %p) {
  ret void
}

define void @c2(ptr writable dereferenceable(8) %p) {
  ret void
}

define void @src(ptr writable dereferenceable(1) %p) {
  call void @c1(ptr %p)
  ret void
}

define void @tgt(ptr writable dereferenceable(1) %p) {
  call void @c2(ptr %p)
  ret void
}
