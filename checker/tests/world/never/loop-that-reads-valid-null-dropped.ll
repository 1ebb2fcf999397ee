; Null is valid, so the source's loop may be endless and defined.
; NEVER: proved, for could not be shown to end
define void @src() null_pointer_is_valid {
e:
  br label %l
l:
  %v = load i8, ptr null
  %c = icmp eq i8 %v, 0
  br i1 %c, label %l, label %x
x:
  ret void
}
define void @tgt() null_pointer_is_valid {
  ret void
}
