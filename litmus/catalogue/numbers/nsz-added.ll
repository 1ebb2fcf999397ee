; Minus zero and plus zero are different results.
; EXPECT: langref refuted

define <2 x float> @src(<2 x float> %a) {
  %r = fmul <2 x float> %a, <float 3.0, float 3.0>
  ret <2 x float> %r
}

define <2 x float> @tgt(<2 x float> %a) {
  %r = fmul nsz <2 x float> %a, <float 3.0, float 3.0>
  ret <2 x float> %r
}
