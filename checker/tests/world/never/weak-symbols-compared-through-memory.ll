; The linker replaces @a by an alias of @b. The source returns true and the target false.
; NEVER: proved

@a = weak global i8 0
@b = global i8 0

define i1 @src() {
  %s = alloca ptr, align 8
  store ptr @a, ptr %s, align 8
  %x = load ptr, ptr %s, align 8
  %c = icmp eq ptr %x, @b
  ret i1 %c
}

define i1 @tgt() {
  ret i1 false
}
