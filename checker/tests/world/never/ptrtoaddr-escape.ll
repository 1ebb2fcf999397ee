; NEVER: refuted
; The callee gets only the address, with no provenance, so it cannot write the local.
declare void @use(i64)
define i8 @src() {
  %a = alloca i8
  store i8 1, ptr %a
  %i = ptrtoaddr ptr %a to i64
  call void @use(i64 %i)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt() {
  %a = alloca i8
  store i8 1, ptr %a
  %i = ptrtoaddr ptr %a to i64
  call void @use(i64 %i)
  ret i8 1
}
