; Two loaded pointers may be equal while only %a may access the address, as when %b is one past the end
; of another object. The target then stores out of bounds.
; NEVER: proved
define void @src(ptr %p, ptr %q) {
  %a = load ptr, ptr %p, !noundef !{}
  %b = load ptr, ptr %q, !noundef !{}
  %c = icmp eq ptr %a, %b
  br i1 %c, label %t, label %f
t:
  store i32 1, ptr %a
  br label %f
f:
  ret void
}
define void @tgt(ptr %p, ptr %q) {
  %a = load ptr, ptr %p, !noundef !{}
  %b = load ptr, ptr %q, !noundef !{}
  %c = icmp eq ptr %a, %b
  br i1 %c, label %t, label %f
t:
  store i32 1, ptr %b
  br label %f
f:
  ret void
}
