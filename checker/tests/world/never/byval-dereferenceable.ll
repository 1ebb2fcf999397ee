; The target promises 400 bytes where there need be only 4.
; NEVER: proved

declare void @g(ptr byval(i32) align 4)

define void @src(ptr %p) {
  call void @g(ptr byval(i32) align 4 %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @g(ptr byval(i32) align 4 dereferenceable(400) %p)
  ret void
}
