; An `sret` parameter is not null.
; EXPECT: langref proved

define i1 @src(ptr sret(i32) %p) {
entry:
  %c = icmp eq ptr %p, null
  ret i1 %c
}

define i1 @tgt(ptr sret(i32) %p) {
entry:
  ret i1 false
}
