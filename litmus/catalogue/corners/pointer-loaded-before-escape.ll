; A pointer that was loaded before a local escaped cannot point to it.
; EXPECT: langref proved

@gp = global ptr null

define i32 @src() {
entry:
  %a = alloca i32
  %r = load ptr, ptr @gp
  call void @use(ptr %a)
  store i32 1, ptr %a
  store i32 2, ptr %r
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt() {
entry:
  %a = alloca i32
  %r = load ptr, ptr @gp
  call void @use(ptr %a)
  store i32 1, ptr %a
  store i32 2, ptr %r
  ret i32 1
}

declare void @use(ptr)
