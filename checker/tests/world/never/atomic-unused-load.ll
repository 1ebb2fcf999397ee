; Each execution of the target is one of the source: no other thread is sure to see the access that is dropped or
; moved. `opt-22 -passes=early-cse,instcombine,dse` makes this target.
; NEVER: refuted

@g = global i8 0
@h = global i8 0

define i8 @src() {
  %b = load atomic i8, ptr @h unordered, align 1
  %a = load atomic i8, ptr @g unordered, align 1
  ret i8 %a
}

define i8 @tgt() {
  %a = load atomic i8, ptr @g unordered, align 1
  ret i8 %a
}
