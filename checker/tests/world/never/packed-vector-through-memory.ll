; If another lane of %v is poison, so is the whole byte that the target loads.
; NEVER: proved

define i1 @src(<8 x i1> %v) {
entry:
  %r = extractelement <8 x i1> %v, i32 0
  ret i1 %r
}

define i1 @tgt(<8 x i1> %v) {
entry:
  %a = alloca <8 x i1>
  store <8 x i1> %v, ptr %a
  %w = load <8 x i1>, ptr %a
  %r = extractelement <8 x i1> %w, i32 0
  ret i1 %r
}
