; %f is @d. If it returns null, the source has poison, which false refines.
; NEVER: refuted

declare nonnull ptr @d()

define i1 @src() {
  %f = select i1 true, ptr @d, ptr null
  %r = call ptr %f()
  %k = icmp eq ptr %r, null
  ret i1 %k
}

define i1 @tgt() {
  %f = select i1 true, ptr @d, ptr null
  %r = call ptr %f()
  ret i1 false
}
