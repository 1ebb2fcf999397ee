; The source promises to capture only the address of %a. The target promises that of %b, which the caller may load and use.
; NEVER: proved
define void @src(ptr %p, ptr %a, ptr %b) {
  store ptr %a, ptr %p, !captures !{!"address"}
  store ptr %b, ptr %p
  ret void
}
define void @tgt(ptr %p, ptr %a, ptr %b) {
  store ptr %b, ptr %p, !captures !{!"address"}
  ret void
}
