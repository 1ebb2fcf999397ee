; Nothing stores to @k, so the load synchronises with nothing. `opt-22 -passes=early-cse,instcombine,dse` makes
; this target.
; EXPECT: langref proved

@k = constant i8 7

define i8 @src() {
  %a = load atomic i8, ptr @k acquire, align 1
  ret i8 %a
}

define i8 @tgt() {
  ret i8 7
}
