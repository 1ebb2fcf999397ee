; The callee may write the bytes atomically before they are initialised.
; NEVER: proved

declare void @w(ptr writeonly captures(none))

define void @src(ptr %p) {
  call void @w(ptr %p)
  store i32 1, ptr %p
  ret void
}

define void @tgt(ptr initializes((0, 4)) %p) {
  call void @w(ptr %p)
  store i32 1, ptr %p
  ret void
}
