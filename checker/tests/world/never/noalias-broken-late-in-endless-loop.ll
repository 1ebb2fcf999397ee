; The source's loop breaks `noalias` in two late rounds, so it is not endless and defined.
; NEVER: refuted, for could not be shown to end
@g = global ptr null
define void @src() {
  store i8 0, ptr @g
  call void @h(ptr @g, ptr @g)
  ret void
}
define void @tgt() {
  ret void
}
define void @h(ptr noalias %p, ptr %q) {
e:
  br label %l
l:
  %i = phi i16 [0,%e],[%j,%m]
  %j = add i16 %i, 1
  switch i16 %i, label %m [i16 -1, label %a i16 -2, label %b]
a:
  %v = load i8, ptr %p
  store i8 0, ptr %p
  br label %m
b:
  load i8, ptr %q
  br label %m
m:
  br label %l
}
