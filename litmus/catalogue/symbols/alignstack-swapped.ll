; Each argument goes to a stack slot of another alignment.
; EXPECT: langref refuted

define void @src(ptr %f) {
  call void %f(i32 alignstack(16) 1)
  call void %f(i32 alignstack(8) 1)
  ret void
}

define void @tgt(ptr %f) {
  call void %f(i32 alignstack(8) 1)
  call void %f(i32 alignstack(16) 1)
  ret void
}
