; NEVER: proved
; The address is exposed and leaks through a comparison; when equal, the environment writes the local through its own integer.
declare void @poke(i64)
define i8 @src(i64 noundef %k) {
e:
  %a = alloca i8
  store i8 1, ptr %a
  %i = ptrtoint ptr %a to i64
  %c = icmp eq i64 %i, %k
  br i1 %c, label %t, label %x
t:
  call void @poke(i64 %k)
  br label %x
x:
  %v = load i8, ptr %a
  %z = zext i1 %c to i8
  %r = add i8 %v, %z
  ret i8 %r
}
define i8 @tgt(i64 noundef %k) {
e:
  %a = alloca i8
  store i8 1, ptr %a
  %i = ptrtoint ptr %a to i64
  %c = icmp eq i64 %i, %k
  br i1 %c, label %t, label %x
t:
  call void @poke(i64 %k)
  br label %x
x:
  %z = zext i1 %c to i8
  %r = add i8 1, %z
  ret i8 %r
}
