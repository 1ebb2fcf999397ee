; The target may use instructions that the source's processor lacks.
; NEVER: proved, for "target-cpu"

define i8 @src() {
  ret i8 1
}

define i8 @tgt() "target-cpu"="haswell" {
  ret i8 1
}
