; Flags stay with an operation that is only written in another way.
; EXPECT: langref proved

declare float @f(float)

define float @src(float noundef %x) {
  %q = fdiv fast float %x, -2.0
  %d = fsub fast float %q, 2.5
  %r = call fast float @f(float %d)
  ret float %r
}

define float @tgt(float noundef %x) {
  %q = fmul fast float %x, -0.5
  %d = fadd fast float %q, -2.5
  %r = call afn float @f(float %d)
  ret float %r
}
