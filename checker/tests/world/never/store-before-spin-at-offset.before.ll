declare void @usep(ptr)

define void @f() {
  %a = alloca i8, align 1
  call void @usep(ptr %a)
  br label %l

l:
  br label %l
}
