; Once the local is exposed, the second callee may write it by the address that the first got.
; EXPECT: langref refuted

declare void @use(i64)
declare void @ext()

define i8 @src() {
  %a = alloca i8
  store i8 1, ptr %a
  %i = ptrtoaddr ptr %a to i64
  call void @use(i64 %i)
  %j = ptrtoint ptr %a to i64
  call void @ext()
  %v = load i8, ptr %a
  ret i8 %v
}

define i8 @tgt() {
  %a = alloca i8
  store i8 1, ptr %a
  %i = ptrtoaddr ptr %a to i64
  call void @use(i64 %i)
  %j = ptrtoint ptr %a to i64
  call void @ext()
  ret i8 1
}
