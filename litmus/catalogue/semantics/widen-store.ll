; A store of one byte is widened past the end of its object.
; ILLUSTRATES: memory.bounds
; EXPECT: langref refuted

define i8 @src() {
entry:
  %a = alloca i8, align 2
  store i8 1, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}

define i8 @tgt() {
entry:
  %a = alloca i8, align 2
  store i16 1, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}
