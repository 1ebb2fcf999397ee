; NEVER: proved, for `phi`
; nnan on a phi makes a NaN poison; the source returns the NaN.
define float @src(i1 %c, float %x) {
e:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  %r = phi float [%x, %e], [0.0, %a]
  ret float %r
}
define float @tgt(i1 %c, float %x) {
e:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  %r = phi nnan float [%x, %e], [0.0, %a]
  ret float %r
}
