; If %c is true, @release may free what %s points to before the target loads from it.
; NEVER: proved
declare noalias ptr @malloc(i64)
declare void @release(ptr captures(none)) memory(argmem: readwrite, inaccessiblemem: readwrite) nounwind
declare void @llvm.assume(i1)
define void @src(i1 %c, ptr %q) {
  %m = call ptr @malloc(i64 4)
  %s = select i1 %c, ptr %m, ptr %q
  call void @llvm.assume(i1 true) ["dereferenceable"(ptr %s, i64 4)]
  call void @release(ptr %m)
  ret void
}
define void @tgt(i1 %c, ptr %q) {
  %m = call ptr @malloc(i64 4)
  %s = select i1 %c, ptr %m, ptr %q
  call void @llvm.assume(i1 true) ["dereferenceable"(ptr %s, i64 4)]
  call void @release(ptr %m)
  %v = load i8, ptr %s
  ret void
}
