; Both routines run a cleanup.
; NEVER: refuted

declare i32 @__gxx_personality_v0(...)
declare i32 @__gcc_personality_v0(...)
declare void @ext()

define void @src() personality ptr @__gxx_personality_v0 {
  invoke void @ext() to label %ok unwind label %lp
ok:
  ret void
lp:
  %e = landingpad {ptr, i32} cleanup
  call void @ext()
  resume {ptr, i32} %e
}

define void @tgt() personality ptr @__gcc_personality_v0 {
  invoke void @ext() to label %ok unwind label %lp
ok:
  ret void
lp:
  %e = landingpad {ptr, i32} cleanup
  call void @ext()
  resume {ptr, i32} %e
}
