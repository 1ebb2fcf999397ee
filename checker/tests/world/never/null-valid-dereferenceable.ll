; Here `dereferenceable` does not rule out null.
; NEVER: proved

define i1 @src(ptr dereferenceable(1) %p) null_pointer_is_valid {
  %c = icmp eq ptr %p, null
  ret i1 %c
}

define i1 @tgt(ptr dereferenceable(1) %p) null_pointer_is_valid {
  ret i1 false
}
