; An inlined callee keeps what its noalias parameter promised: the store to %q leaves %p alone.
; ILLUSTRATES: promise.noalias
; EXPECT: langref proved

define i8 @src(ptr noundef %p, ptr noundef %q) {
entry:
  %v = call i8 @update(ptr %p, ptr %q)
  ret i8 %v
}

define i8 @tgt(ptr noundef %p, ptr noundef %q) {
entry:
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

define i8 @update(ptr noalias %p, ptr %q) {
entry:
  store i8 1, ptr %p
  store i8 2, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
