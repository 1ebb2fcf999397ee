; NEVER: proved, for personality
; The target has another personality routine, which need not run the catch as the C++ one does.
declare i32 @other_personality(...)
define i32 @src() personality ptr @__gxx_personality_v0 {
  invoke void @ext() to label %ok unwind label %lp
ok:
  ret i32 0
lp:
  %e = landingpad {ptr, i32} catch ptr null
  ret i32 1
}
define i32 @tgt() personality ptr @other_personality {
  invoke void @ext() to label %ok unwind label %lp
ok:
  ret i32 0
lp:
  %e = landingpad {ptr, i32} catch ptr null
  ret i32 1
}
declare void @ext()
declare i32 @__gxx_personality_v0(...)
