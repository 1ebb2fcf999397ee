declare void @usep(ptr)

declare void @blk() #0

define void @f() {
  %a = alloca i8, align 1
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @usep(ptr %a)
  call void @blk()
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

attributes #0 = { nounwind memory(inaccessiblemem: readwrite) }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
