; If %p is at address 4096, @free gets null and does nothing. The caller then sees the store, which the target drops.
; NEVER: proved

declare void @free(ptr)

define void @src(ptr noundef %p) {
  store i32 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 -4096
  call void @free(ptr %q)
  ret void
}

define void @tgt(ptr noundef %p) {
  %q = getelementptr i8, ptr %p, i64 -4096
  call void @free(ptr %q)
  ret void
}
