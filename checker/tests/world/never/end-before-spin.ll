; @usep gives %a to a thread that keeps storing to it. It stays alive in the source. In the target the stores are
; to a dead object.
; NEVER: proved
; SOURCE: end-before-spin.before.ll
; FUNCTION: f

declare void @usep(ptr)

define void @f() {
  %a = alloca i8, align 1
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @usep(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  br label %l

l:
  br label %l
}

declare void @llvm.lifetime.end.p0(ptr captures(none)) #0

declare void @llvm.lifetime.start.p0(ptr captures(none)) #0

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
