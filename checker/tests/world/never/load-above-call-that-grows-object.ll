; The call may make the object grow, so that only the target reads past its end.
; NEVER: proved

define i32 @src(ptr %p) {
  %a = load i32, ptr %p
  %q = getelementptr i8, ptr %p, i64 4096
  call void @grow(ptr %p)
  %b = load i32, ptr %q
  ret i32 %b
}

define i32 @tgt(ptr %p) {
  %a = load i32, ptr %p
  %q = getelementptr i8, ptr %p, i64 4096
  %x = load i32, ptr %q
  call void @grow(ptr %p)
  %b = load i32, ptr %q
  ret i32 %b
}

declare void @grow(ptr) nounwind willreturn
