; The source recurses for ever, which is defined; with mustprogress that is UB.
; EXPECT: langref refuted
define void @src(i1 noundef %c) {
e:
  br i1 %c, label %a, label %b
a:
  call void @src(i1 true)
  br label %b
b:
  ret void
}
define void @tgt(i1 noundef %c) mustprogress {
e:
  br i1 %c, label %a, label %b
a:
  call void @tgt(i1 true)
  br label %b
b:
  ret void
}
