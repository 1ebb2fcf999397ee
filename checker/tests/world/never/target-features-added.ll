; The target may use instructions that the machine lacks.
; NEVER: proved, for differ

define void @src() {
  ret void
}

define void @tgt() "target-features"="+avx512f" {
  ret void
}
