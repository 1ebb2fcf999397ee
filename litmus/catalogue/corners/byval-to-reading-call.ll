; EXPECT: langref refuted
; A call that only reads gets other bytes by value.
declare i32 @g(ptr byval(i32)) memory(argmem: read) nounwind willreturn

define i32 @src(ptr %p, ptr dereferenceable(4) %q) {
  %v = call i32 @g(ptr byval(i32) %p)
  ret i32 %v
}

define i32 @tgt(ptr %p, ptr dereferenceable(4) %q) {
  %v = call i32 @g(ptr byval(i32) %q)
  ret i32 %v
}
