; There may be a function at null.
; NEVER: proved

define i1 @src(ptr noundef %f) null_pointer_is_valid {
  call void %f()
  %c = icmp eq ptr %f, null
  ret i1 %c
}

define i1 @tgt(ptr noundef %f) null_pointer_is_valid {
  call void %f()
  ret i1 false
}
