; A load that races with the plain store gives undef.
; NEVER: proved

define void @src(ptr %p, i32 %v) {
  store atomic i32 1, ptr %p unordered, align 4
  store atomic i32 %v, ptr %p unordered, align 4
  ret void
}

define void @tgt(ptr %p, i32 %v) {
  store i32 1, ptr %p, align 4
  store atomic i32 %v, ptr %p unordered, align 4
  ret void
}
