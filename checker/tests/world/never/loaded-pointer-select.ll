; If the two loaded pointers are equal, the source returns %a and the target %b, which may be based on another object.
; NEVER: proved
define ptr @src(ptr %p, ptr %q) {
  %a = load ptr, ptr %p, !noundef !{}
  %b = load ptr, ptr %q, !noundef !{}
  %c = icmp eq ptr %a, %b
  %s = select i1 %c, ptr %a, ptr %b
  ret ptr %s
}
define ptr @tgt(ptr %p, ptr %q) {
  %a = load ptr, ptr %p, !noundef !{}
  %b = load ptr, ptr %q, !noundef !{}
  %c = icmp eq ptr %a, %b
  %s = select i1 %c, ptr %a, ptr %b
  ret ptr %b
}
