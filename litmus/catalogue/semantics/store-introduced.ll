; The target writes @g when c is false; that races with a thread that the source leaves alone.
; ILLUSTRATES: refine.store
; EXPECT: langref refuted

@g = global i8 0
define void @src(i1 noundef %c) {
e:
  br i1 %c, label %a, label %b
a:
  store i8 1, ptr @g
  br label %b
b:
  ret void
}
define void @tgt(i1 noundef %c) {
  %o = load i8, ptr @g
  %v = select i1 %c, i8 1, i8 %o
  store i8 %v, ptr @g
  ret void
}
