declare void @usep(ptr)

define void @f() {
  %a = alloca [100 x i8], align 1
  call void @usep(ptr %a)
  br label %l

l:
  br label %l
}
