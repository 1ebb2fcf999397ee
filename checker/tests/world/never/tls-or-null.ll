; @t has 4 bytes, and the target says that its address is null or has 4096.
; NEVER: proved

@t = thread_local global i32 0

define ptr @src() {
  %p = call ptr @llvm.threadlocal.address.p0(ptr @t)
  ret ptr %p
}

define ptr @tgt() {
  %p = call dereferenceable_or_null(4096) ptr @llvm.threadlocal.address.p0(ptr @t)
  ret ptr %p
}
