; Each execution of the target is one of the source: no other thread is sure to see the access that is dropped or
; moved.
; NEVER: refuted

@g = global i8 0

define void @src() {
  store atomic i8 1, ptr @g monotonic, align 1
  store atomic i8 2, ptr @g monotonic, align 1
  ret void
}

define void @tgt() {
  store atomic i8 2, ptr @g monotonic, align 1
  ret void
}
