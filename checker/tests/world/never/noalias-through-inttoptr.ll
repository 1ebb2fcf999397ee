; %p is based on %a and has its address. The source returns 2, and the target 1.
; NEVER: proved

define i8 @src(ptr noalias noundef %a) {
  %i = ptrtoint ptr %a to i64
  %p = inttoptr i64 %i to ptr
  store i8 1, ptr %p, align 1
  store i8 2, ptr %a, align 1
  %v = load i8, ptr %p, align 1
  ret i8 %v
}

define i8 @tgt(ptr noalias noundef %a) {
  %i = ptrtoint ptr %a to i64
  %p = inttoptr i64 %i to ptr
  store i8 1, ptr %p, align 1
  store i8 2, ptr %a, align 1
  ret i8 1
}
