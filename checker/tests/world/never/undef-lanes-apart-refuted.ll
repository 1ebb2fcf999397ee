; %f is {0, 0} or {1, 1}, so both return 0.
; NEVER: refuted

define i8 @src() {
  ret i8 0
}

define i8 @tgt() {
  %v = select i1 undef, { i8, i8 } zeroinitializer, { i8, i8 } { i8 1, i8 1 }
  %f = freeze { i8, i8 } %v
  %a = extractvalue { i8, i8 } %f, 0
  %b = extractvalue { i8, i8 } %f, 1
  %r = xor i8 %a, %b
  ret i8 %r
}
