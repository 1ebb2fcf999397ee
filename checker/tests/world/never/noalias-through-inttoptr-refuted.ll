; %p is based on %a and has its address, so both return 1.
; NEVER: refuted

define i8 @src(ptr noalias noundef %a) {
  store i8 1, ptr %a, align 1
  ret i8 1
}

define i8 @tgt(ptr noalias noundef %a) {
  store i8 1, ptr %a, align 1
  %i = ptrtoint ptr %a to i64
  %p = inttoptr i64 %i to ptr
  %v = load i8, ptr %p, align 1
  ret i8 %v
}
