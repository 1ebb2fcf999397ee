; The select gives {0, 0} or {1, 1}. The target returns {0, 1}.
; NEVER: proved

define { i8, i8 } @src() {
  %s = select i1 undef, { { i8, i8 } } zeroinitializer, { { i8, i8 } } { { i8, i8 } { i8 1, i8 1 } }
  %e = extractvalue { { i8, i8 } } %s, 0
  ret { i8, i8 } %e
}

define { i8, i8 } @tgt() {
  ret { i8, i8 } { i8 0, i8 1 }
}
