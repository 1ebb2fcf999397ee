; The linker may replace one of the weak symbols by an alias of the other.
; NEVER: proved

define weak void @a() {
  ret void
}

define void @b() {
  ret void
}

define i1 @src() {
  %c = icmp eq ptr @a, @b
  ret i1 %c
}

define i1 @tgt() {
  ret i1 false
}
