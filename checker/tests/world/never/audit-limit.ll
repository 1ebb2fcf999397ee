; NEVER: proved, for `memory`
; The target adds a load through a loaded pointer, which memory(argmem: read) forbids; the source's doubtful load is of its own argument.
define i8 @src(ptr %p) memory(argmem: read) {
  %a = alloca ptr
  store ptr %p, ptr %a
  %q = load ptr, ptr %a
  %v = load i8, ptr %q
  ret i8 %v
}
define i8 @tgt(ptr %p) memory(argmem: read) {
  %a = alloca ptr
  store ptr @g, ptr %a
  %q = load ptr, ptr %a
  %u = load i8, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
@g = global i8 0
