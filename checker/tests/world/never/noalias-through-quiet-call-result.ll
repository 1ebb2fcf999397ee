; @q is inttoptr, so %p is based on %a. The source returns 2 and the target 1.
; NEVER: proved

declare ptr @q(i64) #0

define i8 @src(ptr noalias noundef %a) {
  %i = ptrtoint ptr %a to i64
  %p = call ptr @q(i64 %i)
  store i8 1, ptr %a, align 1
  store i8 2, ptr %p, align 1
  %v = load i8, ptr %a, align 1
  ret i8 %v
}

define i8 @tgt(ptr noalias noundef %a) {
  %i = ptrtoint ptr %a to i64
  %p = call ptr @q(i64 %i)
  store i8 1, ptr %a, align 1
  store i8 2, ptr %p, align 1
  %v = load i8, ptr %a, align 1
  ret i8 1
}

attributes #0 = { nounwind willreturn memory(none) }
