; The source writes `errno`, which its `memory` rules out.
; NEVER: refuted
define void @src(ptr %p) memory(readwrite, errnomem: none) {
  %e = call ptr @__errno_location()
  store i32 1, ptr %e
  ret void
}
define void @tgt(ptr %p) memory(readwrite, errnomem: none) {
  ret void
}
declare ptr @__errno_location() memory(none) nounwind willreturn
