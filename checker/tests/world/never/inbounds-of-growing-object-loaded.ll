; An object that can grow is in bounds beyond the bytes that it has.
; NEVER: proved

define i32 @src(ptr %p) {
  %a = load i32, ptr %p
  %e = getelementptr inbounds i8, ptr %p, i64 16
  call void @n(ptr noundef %e)
  ret i32 %a
}

define i32 @tgt(ptr %p) {
  %a = load i32, ptr %p
  %e = getelementptr inbounds i8, ptr %p, i64 16
  %q = getelementptr i8, ptr %p, i64 8
  %b = load i32, ptr %q
  call void @n(ptr noundef %e)
  ret i32 %a
}

declare void @n(ptr)
