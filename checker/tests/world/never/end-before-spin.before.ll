declare void @usep(ptr)

define void @f() {
  %a = alloca i8, align 1
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @usep(ptr %a)
  br label %l

l:
  br label %l
}

declare void @llvm.lifetime.start.p0(ptr captures(none)) #0

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
