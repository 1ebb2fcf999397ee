; %p is the end of %a. The steps -4 and +4 stay in bounds, so the target loads 7.
; EXPECT: langref proved

define i8 @src() {
  ret i8 7
}

define i8 @tgt() {
  %a = alloca [4 x i8], align 1
  %e = getelementptr i8, ptr %a, i64 4
  %i = ptrtoint ptr %e to i64
  store i32 7, ptr %a, align 1
  %p = inttoptr i64 %i to ptr
  %q = getelementptr inbounds [4 x i8], ptr %p, i64 -1, i64 4
  %r = getelementptr i8, ptr %q, i64 -4
  %v = load i8, ptr %r, align 1
  ret i8 %v
}
