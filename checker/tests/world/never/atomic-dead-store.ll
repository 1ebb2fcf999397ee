; Each execution of the target is one of the source: no other thread is sure to see the access that is dropped or
; moved. `opt-22 -passes=early-cse,instcombine,dse` makes this target.
; NEVER: refuted

@g = global i8 0

define void @src() {
  store atomic i8 1, ptr @g unordered, align 1
  store atomic i8 2, ptr @g unordered, align 1
  ret void
}

define void @tgt() {
  store atomic i8 2, ptr @g unordered, align 1
  ret void
}
