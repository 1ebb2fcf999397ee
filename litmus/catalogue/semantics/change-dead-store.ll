; The caller cannot see what is stored to memory that is dead on return.
; ILLUSTRATES: promise.dead
; EXPECT: langref proved

define void @src(ptr dead_on_return %p) {
entry:
  store i32 1, ptr %p
  ret void
}

define void @tgt(ptr dead_on_return %p) {
entry:
  store i32 2, ptr %p
  ret void
}
