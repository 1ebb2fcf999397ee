; `align` makes the operand poison, so the marker does nothing. The source leaves 1 at %q, and the target 2.
; NEVER: proved

declare void @usep(ptr) nounwind
declare void @llvm.lifetime.end.p0i8(i64, ptr)

define void @src() {
entry:
  %a = alloca [16 x i8], align 16
  %q = getelementptr inbounds i8, ptr %a, i64 4
  store i8 1, ptr %q
  call void @llvm.lifetime.end.p0i8(i64 1, ptr align 16 %q)
  call void @usep(ptr %a)
  ret void
}

define void @tgt() {
entry:
  %a = alloca [16 x i8], align 16
  %q = getelementptr inbounds i8, ptr %a, i64 4
  store i8 2, ptr %q
  call void @usep(ptr %a)
  ret void
}
