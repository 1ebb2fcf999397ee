; The linker replaces @a by an alias of @b. The source returns true and the target false.
; NEVER: proved

@a = weak global i8 0
@b = global i8 0

define i1 @src() {
  %x = ptrtoint ptr @a to i64
  %y = ptrtoint ptr @b to i64
  %c = icmp eq i64 %x, %y
  ret i1 %c
}

define i1 @tgt() {
  ret i1 false
}
