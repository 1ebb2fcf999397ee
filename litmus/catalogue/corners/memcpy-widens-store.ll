; @usep gives %a to a thread that writes byte 1. Only the target reads and rewrites that byte, which is a race.
; EXPECT: langref refuted

declare void @usep(ptr)

declare void @ev()

define void @src() {
  %a = alloca i16, align 2
  call void @usep(ptr %a)
  store i8 1, ptr %a, align 1
  call void @ev()
  ret void
}

define void @tgt() {
  %a = alloca i16, align 2
  %t = alloca i16, align 2
  call void @usep(ptr %a)
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %a, i64 2, i1 false)
  store i8 1, ptr %t, align 1
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %t, i64 2, i1 false)
  call void @ev()
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #0

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
