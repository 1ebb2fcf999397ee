; If a start with no end had no meaning, the function could become unreachable.
; EXPECT: langref refuted
; EXPECT: undef-store refuted
; EXPECT: poison-store refuted
; EXPECT: tethered refuted

define void @src() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a
  ret void
}

define void @tgt() {
entry:
  unreachable
}

declare void @llvm.lifetime.start.p0(ptr)
