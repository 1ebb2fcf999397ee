; The callee writes the bytes atomically before they are initialised.
; NEVER: proved

define void @w(ptr writeonly captures(none) %p) {
store atomic i32 0, ptr %p monotonic, align 4
ret void
}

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
