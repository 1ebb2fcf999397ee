; If %c is true, the source returns 1 and the target 2.
; NEVER: proved
declare void @use(ptr captures(none))
declare void @g()
define i32 @src(i1 %c) {
  %a = alloca i32
  %b = alloca ptr
  store i32 0, ptr %a
  br i1 %c, label %l, label %r
l:
  store i32 1, ptr %a
  call void @use(ptr %b)
  br label %j
r:
  store ptr %a, ptr %b
  br label %j
j:
  call void @g()
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @tgt(i1 %c) {
  %a = alloca i32
  %b = alloca ptr
  store i32 0, ptr %a
  br i1 %c, label %l, label %r
l:
  store i32 2, ptr %a
  call void @use(ptr %b)
  br label %j
r:
  store ptr %a, ptr %b
  br label %j
j:
  call void @g()
  %v = load i32, ptr %a
  ret i32 %v
}
