; EXPECT: langref proved
; A callee that only reads cannot write through a pointer in its copy.
declare void @g(ptr byval(ptr)) memory(read) nounwind willreturn

define i32 @src() {
  %a = alloca i32
  store i32 1, ptr %a
  %b = alloca ptr
  store ptr %a, ptr %b
  call void @g(ptr byval(ptr) %b)
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt() {
  %a = alloca i32
  store i32 1, ptr %a
  %b = alloca ptr
  store ptr %a, ptr %b
  call void @g(ptr byval(ptr) %b)
  ret i32 1
}
