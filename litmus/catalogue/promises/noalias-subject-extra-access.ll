; With p = q = @g the source is defined, as it only writes through p; the target also reads through q.
; EXPECT: langref refuted
define void @src(ptr noalias %p, ptr dereferenceable(4) align 4 %q) {
  store i32 1, ptr %p
  ret void
}
define void @tgt(ptr noalias %p, ptr dereferenceable(4) align 4 %q) {
  %v = load i32, ptr %q
  store i32 1, ptr %p
  ret void
}
