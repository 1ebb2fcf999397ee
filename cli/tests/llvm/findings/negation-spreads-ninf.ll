; For %x = 0 and an infinite %y the source gives a NaN. With `ninf` on %y itself it is poison.
; RUN: opt < %s -passes=instcombine -S

define float @f(float noundef %x, float noundef %y) {
  %product = fmul float %x, %y
  %negated = fneg nsz ninf float %product
  ret float %negated
}
