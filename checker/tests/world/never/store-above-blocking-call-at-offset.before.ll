declare void @usep(ptr)

declare void @ev()

declare void @blk() #0

define void @f() {
  %a = alloca i8, align 1
  call void @usep(ptr %a)
  call void @blk()
  store i8 1, ptr %a, align 1
  call void @ev()
  ret void
}

attributes #0 = { nounwind memory(inaccessiblemem: readwrite) }
