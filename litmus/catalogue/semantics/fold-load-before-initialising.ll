; A byte that the function initializes reads as poison before the store.
; ILLUSTRATES: promise.initializes
; EXPECT: langref proved

define i8 @src(ptr initializes((0, 1)) %p) {
entry:
  %old = load i8, ptr %p
  store i8 1, ptr %p
  ret i8 %old
}

define i8 @tgt(ptr initializes((0, 1)) %p) {
entry:
  store i8 1, ptr %p
  ret i8 0
}
