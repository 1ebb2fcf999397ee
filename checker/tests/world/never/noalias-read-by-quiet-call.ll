; @q loads a byte through inttoptr of its argument. The source returns 1 and the target 2.
; NEVER: proved

declare i8 @q(i64) #0

define i8 @src(ptr noalias noundef %a) {
  %i = ptrtoint ptr %a to i64
  store i8 1, ptr %a, align 1
  %v = call i8 @q(i64 %i)
  store i8 3, ptr %a, align 1
  ret i8 %v
}

define i8 @tgt(ptr noalias noundef %a) {
  %i = ptrtoint ptr %a to i64
  store i8 2, ptr %a, align 1
  %v = call i8 @q(i64 %i)
  store i8 3, ptr %a, align 1
  ret i8 %v
}

attributes #0 = { nounwind willreturn memory(read) }
