; A store is dropped before an `initializes` call, which may unwind before it writes.
; NEVER: proved

define i32 @src() personality ptr @pers {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  invoke void @init(ptr %a) to label %ok unwind label %pad
ok:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt() personality ptr @pers {
entry:
  %a = alloca i32
  invoke void @init(ptr %a) to label %ok unwind label %pad
ok:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  %v = load i32, ptr %a
  ret i32 %v
}

declare void @init(ptr captures(none) initializes((0, 4)))

declare i32 @pers(...)
