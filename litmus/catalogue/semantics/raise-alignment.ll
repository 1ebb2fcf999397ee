; A load claims an alignment that nothing promises.
; ILLUSTRATES: memory.alignment
; EXPECT: langref refuted

define i32 @src(ptr noundef %p) {
entry:
  %v = load i32, ptr %p, align 1
  ret i32 %v
}

define i32 @tgt(ptr noundef %p) {
entry:
  %v = load i32, ptr %p, align 4
  ret i32 %v
}
