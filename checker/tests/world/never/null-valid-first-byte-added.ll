; There need not be memory at null.
; NEVER: proved

define void @src() null_pointer_is_valid {
  ret void
}

define void @tgt() null_pointer_is_valid {
  %v = load i8, ptr null
  ret void
}
