; The source sets no bytes. The target sets 2^64 bytes of a global of one byte.
; NEVER: proved

@g = global i8 0

define void @src() {
  call void @llvm.memset.p0.i128(ptr @g, i8 0, i128 0, i1 false)
  ret void
}

define void @tgt() {
  call void @llvm.memset.p0.i128(ptr @g, i8 0, i128 18446744073709551616, i1 false)
  ret void
}

declare void @llvm.memset.p0.i128(ptr writeonly captures(none), i8, i128, i1 immarg) #0

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: write) }
