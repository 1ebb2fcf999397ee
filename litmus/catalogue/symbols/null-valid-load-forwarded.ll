; The memory at null is like any other.
; EXPECT: langref proved

define i8 @src() null_pointer_is_valid {
  store i8 1, ptr null
  %v = load i8, ptr null
  ret i8 %v
}

define i8 @tgt() null_pointer_is_valid {
  store i8 1, ptr null
  ret i8 1
}
