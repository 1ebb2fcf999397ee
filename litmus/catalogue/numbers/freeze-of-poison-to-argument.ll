; An argument may be undef, and what is frozen is not.
; EXPECT: langref refuted

define i8 @src(i8 %u) {
  %f = freeze i8 poison
  %c = icmp eq i8 %u, 0
  %r = select i1 %c, i8 %f, i8 %f
  ret i8 %r
}

define i8 @tgt(i8 %u) {
  ret i8 %u
}
