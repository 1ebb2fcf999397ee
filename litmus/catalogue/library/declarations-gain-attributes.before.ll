define i64 @f(ptr %p, ptr %q) {
  %copy = call ptr @strcpy(ptr %p, ptr %q)
  %file = call ptr @fopen(ptr %p, ptr %q)
  %length = call i64 @strlen(ptr %q)
  ret i64 %length
}

declare ptr @strcpy(ptr, ptr)
declare ptr @fopen(ptr, ptr)
declare i64 @strlen(ptr)
