; An argument that may be poison gains noundef.
; ILLUSTRATES: value.attribute
; EXPECT: langref refuted

define void @src(i32 %x) {
entry:
  call void @observe(i32 %x)
  ret void
}

define void @tgt(i32 %x) {
entry:
  call void @observe(i32 noundef %x)
  ret void
}

declare void @observe(i32)
