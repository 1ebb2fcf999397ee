; The old object is gone once realloc has succeeded.
; EXPECT: langref refuted

define i32 @src(ptr %p) {
  %v = load i32, ptr %p
  %q = call ptr @realloc(ptr %p, i64 8)
  call void @use(ptr %q)
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  %q = call ptr @realloc(ptr %p, i64 8)
  %v = load i32, ptr %p
  call void @use(ptr %q)
  ret i32 %v
}

declare ptr @realloc(ptr, i64)
declare void @use(ptr)
