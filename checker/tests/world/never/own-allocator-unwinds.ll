; @al is not `nounwind`, and the target skips the cleanup.
; NEVER: proved

declare ptr @al(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="x"

define ptr @src() personality ptr @__gxx_personality_v0 {
  %p = invoke ptr @al(i64 1) to label %a unwind label %b
a:
  ret ptr %p
b:
  %l = landingpad {ptr,i32} cleanup
  call void @ev()
  resume {ptr,i32} %l
}

define ptr @tgt() personality ptr @__gxx_personality_v0 {
  %p = call ptr @al(i64 1)
  ret ptr %p
}

declare void @ev()

declare i32 @__gxx_personality_v0(...)
