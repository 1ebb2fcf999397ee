; An integer from the environment may be the address of an escaped local.
; EXPECT: langref refuted

define i32 @src() {
entry:
  %a = alloca i32
  call void @use(ptr %a)
  %x = call i64 @n64()
  %r = inttoptr i64 %x to ptr
  store i32 1, ptr %a
  store i32 2, ptr %r
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt() {
entry:
  %a = alloca i32
  call void @use(ptr %a)
  %x = call i64 @n64()
  %r = inttoptr i64 %x to ptr
  store i32 1, ptr %a
  store i32 2, ptr %r
  ret i32 1
}

declare i64 @n64()

declare void @use(ptr)
