; A call changes its convention, and the callee does not.
; ILLUSTRATES: call.callee
; EXPECT: langref refuted

define i8 @src() {
entry:
  %v = call i8 @one()
  ret i8 %v
}

define i8 @tgt() {
entry:
  %v = call fastcc i8 @one()
  ret i8 %v
}

define i8 @one() {
entry:
  ret i8 1
}
