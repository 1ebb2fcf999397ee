; No caller has a defined call of the source, whatever the target's interface.
; NEVER: refuted

define void @src(i32 %x) {
  unreachable
}

define void @tgt(i32 inreg %x) {
  ret void
}
