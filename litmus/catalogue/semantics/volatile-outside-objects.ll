; A volatile store to null is defined (LangRef) and must stay; the target drops it.
; ILLUSTRATES: memory.volatile
; EXPECT: langref refuted

define void @src(i1 noundef %c) {
e:
  br i1 %c, label %a, label %b
a:
  store volatile i32 0, ptr null
  br label %b
b:
  ret void
}
define void @tgt(i1 noundef %c) {
  ret void
}
