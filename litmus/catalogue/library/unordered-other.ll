; NEVER: refuted
; An unordered load does not synchronise, so other memory keeps its value.
@g = global i8 0
@h = global i8 0
define i8 @src() {
  store i8 1, ptr @g
  %x = load atomic i8, ptr @h unordered, align 1
  %v = load i8, ptr @g
  ret i8 %v
}
define i8 @tgt() {
  store i8 1, ptr @g
  %x = load atomic i8, ptr @h unordered, align 1
  ret i8 1
}
