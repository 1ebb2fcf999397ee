; The target leaves %p in @P, though it promises not to capture it.
; NEVER: proved

@P = global ptr null

define ptr @k(ptr %p) {
  ret ptr %p
}

define void @src(ptr captures(none) %p) {
entry:
  %r = call ptr @k(ptr %p)
  store ptr poison, ptr @P
  ret void
}

define void @tgt(ptr captures(none) %p) {
entry:
  %r = call ptr @k(ptr %p)
  store ptr %r, ptr @P
  ret void
}
