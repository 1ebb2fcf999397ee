; A store of an empty type touches nothing, so its pointer may dangle.
; EXPECT: langref proved

define void @src(ptr noundef nonnull %p) {
  ret void
}

define void @tgt(ptr noundef nonnull %p) {
  store {} zeroinitializer, ptr %p
  ret void
}
