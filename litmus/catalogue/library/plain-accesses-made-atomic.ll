; An atomic access does all that a plain one may.
; EXPECT: langref proved

define i32 @src(ptr %p, ptr %q) {
  %a = load i32, ptr %p, align 4
  store i32 %a, ptr %q, align 4
  %b = load i32, ptr %p, align 4
  ret i32 %b
}

define i32 @tgt(ptr %p, ptr %q) {
  %a = load atomic i32, ptr %p monotonic, align 4
  store atomic i32 %a, ptr %q release, align 4
  %b = load atomic i32, ptr %p unordered, align 4
  ret i32 %b
}
