; The inner call gets a local that nothing has exposed, so the target cannot reach it by its address.
; EXPECT: langref refuted
define i8 @src(ptr noundef %p, i1 noundef %c) {
e:
  %a = alloca i8
  br i1 %c, label %y, label %n
y:
  store i8 0, ptr %a
  %r = call i8 @src(ptr %a, i1 false)
  ret i8 %r
n:
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt(ptr noundef %p, i1 noundef %c) {
e:
  %a = alloca i8
  br i1 %c, label %y, label %n
y:
  store i8 0, ptr %a
  %r = call i8 @tgt(ptr %a, i1 false)
  ret i8 %r
n:
  %i = ptrtoaddr ptr %p to i64
  %q = inttoptr i64 %i to ptr
  %v = load i8, ptr %q
  ret i8 %v
}
