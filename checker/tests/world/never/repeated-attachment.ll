; LLVM keeps the last of two attachments of one kind.
; NEVER: proved

!0 = !{i8 0, i8 1}
!1 = !{i8 0, i8 5}

define i8 @src(ptr %p) {
  %v = load i8, ptr %p, !range !0, !range !1
  ret i8 %v
}

define i8 @tgt(ptr %p) {
  %v = load i8, ptr %p
  ret i8 0
}
