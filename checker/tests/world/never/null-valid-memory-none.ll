; The store to null is a write like any other.
; NEVER: proved

define void @src() null_pointer_is_valid {
  store i8 1, ptr null
  ret void
}

define void @tgt() null_pointer_is_valid memory(none) {
  store i8 1, ptr null
  ret void
}
