; @usep gives %a to a thread that keeps storing to it. @blk joins that thread. In the target %a is dead before the
; join.
; NEVER: proved
; SOURCE: end-above-blocking-call.before.ll
; FUNCTION: f

declare void @usep(ptr)

declare void @blk() #0

define void @f() {
  %a = alloca i8, align 1
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @usep(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @blk()
  ret void
}

declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

attributes #0 = { nounwind memory(inaccessiblemem: readwrite) }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
