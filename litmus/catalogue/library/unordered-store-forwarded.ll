; A thread may see its own store.
; EXPECT: langref proved

define i32 @src(ptr %p, i32 %v) {
  store atomic i32 %v, ptr %p unordered, align 4
  %a = load atomic i32, ptr %p unordered, align 4
  ret i32 %a
}

define i32 @tgt(ptr %p, i32 %v) {
  store atomic i32 %v, ptr %p unordered, align 4
  ret i32 %v
}
