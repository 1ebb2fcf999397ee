; If an end ahead of the start left the object dead for good, the store would be undefined and the
; function could become unreachable.
; EXPECT: langref refuted
; EXPECT: undef-store refuted
; EXPECT: poison-store refuted
; EXPECT: tethered proved

define i32 @src() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt() {
entry:
  unreachable
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
