; SimplifyCFG takes a store at null for unreachable, whatever its type.
; EXPECT: langref refuted

define void @src(ptr noundef %p) {
  ret void
}

define void @tgt(ptr noundef %p) {
  store {} zeroinitializer, ptr %p
  ret void
}
