; One poison byte makes all of a wide integer poison.
; EXPECT: langref refuted

define i32 @src(ptr dereferenceable(32) %p) {
  %r = load i32, ptr %p, align 1
  ret i32 %r
}

define i32 @tgt(ptr dereferenceable(32) %p) {
  %v = load i256, ptr %p, align 1
  %r = trunc i256 %v to i32
  ret i32 %r
}
