; The linker replaces @a by an alias of @b. The source returns false and the target true.
; NEVER: proved

@a = weak global i8 0
@b = global i8 0

define i1 @src() {
  ret i1 false
}

define i1 @tgt() {
  %c = icmp eq ptr @a, @b
  ret i1 %c
}
