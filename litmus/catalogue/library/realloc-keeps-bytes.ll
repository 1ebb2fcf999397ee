; What fits the new size is kept.
; EXPECT: langref proved

define i32 @src(ptr %p) {
  store i32 5, ptr %p
  %q = call ptr @realloc(ptr %p, i64 8)
  %v = load i32, ptr %q
  call void @use(ptr %q)
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  store i32 5, ptr %p
  %q = call ptr @realloc(ptr %p, i64 8)
  call void @use(ptr %q)
  ret i32 5
}

declare ptr @realloc(ptr, i64)
declare void @use(ptr)
