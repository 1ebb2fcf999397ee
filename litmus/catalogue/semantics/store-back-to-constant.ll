; Storing back what was just loaded is not harmless if the memory is constant.
; ILLUSTRATES: memory.constant
; EXPECT: langref refuted

@limit = constant i8 7

define i8 @src() {
entry:
  %v = load i8, ptr @limit
  ret i8 %v
}

define i8 @tgt() {
entry:
  %v = load i8, ptr @limit
  store i8 %v, ptr @limit
  ret i8 %v
}
