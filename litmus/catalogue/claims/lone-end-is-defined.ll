; If an end with no start had no meaning, the function could become unreachable.
; EXPECT: langref refuted
; EXPECT: undef-store refuted
; EXPECT: poison-store refuted
; EXPECT: tethered proved

define void @src() {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

define void @tgt() {
entry:
  unreachable
}

declare void @llvm.lifetime.end.p0(ptr)
