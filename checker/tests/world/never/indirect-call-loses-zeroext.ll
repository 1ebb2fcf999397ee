; An indirect call does not extend its argument unless the call says so, and @k relies on the extension.
; NEVER: proved

declare void @k(i8 zeroext)
@t = constant ptr @k

define void @src(i8 %x) {
  call void @k(i8 zeroext %x)
  ret void
}

define void @tgt(i8 %x) {
  %p = load ptr, ptr @t
  call void %p(i8 %x)
  ret void
}
