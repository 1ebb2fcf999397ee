; A load moves below the free of its object.
; ILLUSTRATES: memory.gone
; EXPECT: langref refuted

define i8 @src(ptr noundef %p) {
entry:
  %v = load i8, ptr %p
  call void @free(ptr %p)
  ret i8 %v
}

define i8 @tgt(ptr noundef %p) {
entry:
  call void @free(ptr %p)
  %v = load i8, ptr %p
  ret i8 %v
}

declare void @free(ptr)
