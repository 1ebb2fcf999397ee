; @bv initialises its own copy. *%p = 5 stays 5 in the source; the target never writes it, so it becomes undef on
; return.
; NEVER: proved

declare void @bv(ptr byval(i8) initializes((0, 1)))

define void @src(ptr %p) {
  call void @bv(ptr byval(i8) initializes((0, 1)) %p)
  ret void
}

define void @tgt(ptr initializes((0, 1)) %p) {
  call void @bv(ptr byval(i8) initializes((0, 1)) %p)
  ret void
}
