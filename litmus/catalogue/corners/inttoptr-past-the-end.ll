; %p is based on %a and points to its end, which is in bounds. So %q is %a, and both return false.
; EXPECT: langref proved

define i1 @src() {
  ret i1 false
}

define i1 @tgt() {
  %a = alloca [4 x i8], align 1
  %i = ptrtoint ptr %a to i64
  %j = add i64 %i, 4
  %p = inttoptr i64 %j to ptr
  %q = getelementptr inbounds i8, ptr %p, i64 -4
  %c = icmp ne ptr %q, %a
  ret i1 %c
}
