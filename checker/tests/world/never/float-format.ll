; NEVER: proved, for `fadd`
; half and bfloat additions differ: 0x3C00+0x3C00 is 0x4000 as half and 0x3C80 as bfloat.
define i16 @src(i16 %x) {
  %a = bitcast i16 %x to half
  %s = fadd half %a, %a
  %r = bitcast half %s to i16
  ret i16 %r
}
define i16 @tgt(i16 %x) {
  %a = bitcast i16 %x to bfloat
  %s = fadd bfloat %a, %a
  %r = bitcast bfloat %s to i16
  ret i16 %r
}
