; No other thread is sure to see the first store.
; EXPECT: langref proved

define void @src(ptr %p, i32 %v) {
  store atomic i32 1, ptr %p unordered, align 4
  store atomic i32 %v, ptr %p unordered, align 4
  ret void
}

define void @tgt(ptr %p, i32 %v) {
  store atomic i32 %v, ptr %p unordered, align 4
  ret void
}
