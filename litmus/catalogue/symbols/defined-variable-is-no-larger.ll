; Only a declaration or a weak definition may turn out larger.
; EXPECT: langref proved

@t = global i32 0

define i32 @src(i1 noundef %c) {
  br i1 %c, label %a, label %b
a:
  %v = load i32, ptr getelementptr (i8, ptr @t, i64 8)
  ret i32 %v
b:
  ret i32 0
}

define i32 @tgt(i1 noundef %c) {
  ret i32 0
}
