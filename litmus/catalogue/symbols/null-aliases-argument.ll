; The argument may be null, where there is memory.
; EXPECT: langref refuted

define i8 @src(ptr %p) null_pointer_is_valid {
  %u = load i8, ptr null
  store i8 0, ptr %p
  %v = load i8, ptr null
  ret i8 %v
}

define i8 @tgt(ptr %p) null_pointer_is_valid {
  %u = load i8, ptr null
  store i8 0, ptr %p
  ret i8 %u
}
