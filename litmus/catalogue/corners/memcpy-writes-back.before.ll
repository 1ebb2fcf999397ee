declare void @usep(ptr)

declare void @ev()

define void @f() {
  %a = alloca i64, align 8
  %t = alloca i64, align 8
  call void @usep(ptr %a)
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %a, i64 8, i1 false)
  call void @ev()
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #0

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
