; @usep gives the object to a thread that reads it. Only the target writes it, which is a race.
; NEVER: proved
; SOURCE: memset-before-spin.before.ll
; FUNCTION: f

declare void @usep(ptr)

define void @f() {
  %a = alloca [100 x i8], align 1
  call void @usep(ptr %a)
  call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 100, i1 false)
  br label %l

l:
  br label %l
}

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #0

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: write) }
