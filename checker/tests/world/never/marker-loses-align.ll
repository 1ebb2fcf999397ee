; The source's marker is on poison and does nothing. The target's erases the 1.
; NEVER: proved

declare void @usep(ptr) nounwind
declare void @llvm.lifetime.end.p0i8(i64, ptr)

define void @src(ptr align 16 dereferenceable(16) %a) {
entry:
  %q = getelementptr inbounds i8, ptr %a, i64 4
  store i8 1, ptr %q
  call void @llvm.lifetime.end.p0i8(i64 1, ptr align 16 %q)
  call void @usep(ptr %a)
  ret void
}

define void @tgt(ptr align 16 dereferenceable(16) %a) {
entry:
  %q = getelementptr inbounds i8, ptr %a, i64 4
  store i8 1, ptr %q
  call void @llvm.lifetime.end.p0i8(i64 1, ptr %q)
  call void @usep(ptr %a)
  ret void
}
