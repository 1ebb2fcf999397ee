; The target stores to %a after it has become invariant.
; NEVER: proved

declare void @peek(ptr readonly captures(none)) nounwind

define void @src() {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  %i = call ptr @llvm.invariant.start.p0(i64 4, ptr captures(none) %a)
  call void @peek(ptr %a)
  ret void
}

define void @tgt() {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  %i = call ptr @llvm.invariant.start.p0(i64 4, ptr captures(none) %a)
  call void @peek(ptr %a)
  store i32 2, ptr %a
  ret void
}
