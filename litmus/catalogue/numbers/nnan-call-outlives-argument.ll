; nnan on a call still needs the argument when the callee returns.
; EXPECT: langref refuted

define float @src(float noundef %a) {
  %b = fneg float %a
  %r = call nnan float @h(float %b)
  ret float %r
}

define float @tgt(float noundef %a) {
  %b = fneg float %a
  %r = call float @h(float %b)
  ret float 1.0
}

declare float @g(float)
define float @h(float %x) {
  %r = call float @g(float 1.0)
  ret float %r
}
