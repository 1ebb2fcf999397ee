; The source only loads @g. The target writes it back, which may race.
; NEVER: proved

@g = global i8 0

define i8 @src() {
  %a = load volatile i8, ptr @g, align 1
  ret i8 %a
}

define i8 @tgt() {
  %a = load volatile i8, ptr @g, align 1
  store i8 %a, ptr @g, align 1
  ret i8 %a
}
