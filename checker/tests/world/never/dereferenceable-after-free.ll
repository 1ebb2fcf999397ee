; @release may free what %a points to. The target promises that it is still dereferenceable afterwards.
; NEVER: proved
declare void @release(ptr)
define ptr @src(ptr noalias %p) {
  %a = load ptr, ptr %p, !dereferenceable !{i64 8}
  call void @release(ptr %a)
  %b = load ptr, ptr %p
  ret ptr %b
}
define ptr @tgt(ptr noalias %p) {
  %a = load ptr, ptr %p, !dereferenceable !{i64 8}
  call void @release(ptr %a)
  %b = load ptr, ptr %p, !dereferenceable !{i64 8}
  ret ptr %b
}
