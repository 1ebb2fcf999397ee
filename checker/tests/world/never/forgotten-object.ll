; NEVER: proved, for [memory.gone]
; @get may return the escaped local: dead in the source (an unused poison load), deallocated in the target (UB).
define void @src() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  %p = call ptr @get()
  %v = load i8, ptr %p
  ret void
}
define void @tgt() {
  %s = call ptr @llvm.stacksave.p0()
  %a = alloca i8
  call void @use(ptr %a)
  call void @llvm.stackrestore.p0(ptr %s)
  %p = call ptr @get()
  %v = load i8, ptr %p
  ret void
}
declare void @use(ptr)
declare ptr @get()
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)
