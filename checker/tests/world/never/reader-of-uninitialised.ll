; Whether @ro returns hangs on undef. If it does, the source gives 0 and the target 1.
; NEVER: proved

declare void @ro(ptr) #0

define i8 @src() {
  %a = alloca i8, align 1
  call void @ro(ptr %a)
  ret i8 0
}

define i8 @tgt() {
  %a = alloca i8, align 1
  call void @ro(ptr %a)
  ret i8 1
}

attributes #0 = { memory(argmem: read) }
