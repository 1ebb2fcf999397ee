; The callee looks for the pointer in the place for `sret`.
; EXPECT: langref refuted

define void @src(ptr %f, ptr %p) {
  call void %f(ptr sret(i8) %p)
  ret void
}

define void @tgt(ptr %f, ptr %p) {
  call void %f(ptr %p)
  ret void
}
