; The source's @k gives poison, which its @f does not use. The target's @f returns 7.
; NEVER: proved
; SOURCE: constant-result-out-of-range.before.ll
; FUNCTION: f

define internal i32 @k(i32 noundef %x) {
  ret i32 7
}

define i32 @f() {
  %r = call i32 @k(i32 1)
  ret i32 %r
}
