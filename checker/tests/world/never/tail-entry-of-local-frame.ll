; The call reads the entry from %a, and a tail call may not touch an alloca of its caller.
; NEVER: proved

declare void @usep(ptr)

define ptr @src() {
  %a = alloca [2 x ptr]
  call void @usep(ptr %a)
  %e = call ptr @llvm.coro.subfn.addr(ptr %a, i8 0)
  ret ptr %e
}

define ptr @tgt() {
  %a = alloca [2 x ptr]
  call void @usep(ptr %a)
  %e = tail call ptr @llvm.coro.subfn.addr(ptr %a, i8 0)
  ret ptr %e
}
