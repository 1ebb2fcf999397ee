; NEVER: proved, for less optimised
; The linker may pick a less refined copy of @f (say, one that returns a frozen poison), so the target need not return 0.
define linkonce_odr i32 @f() noinline {
  ret i32 0
}
define i32 @src() {
  ret i32 0
}
define i32 @tgt() {
  %r = call i32 @f()
  ret i32 %r
}
