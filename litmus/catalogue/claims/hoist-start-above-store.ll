; A start moves up over a store to its object, so the stored value, which may be poison, is no
; longer erased.
; EXPECT: langref refuted
; EXPECT: undef-store refuted
; EXPECT: poison-store proved
; EXPECT: tethered refuted

define i32 @src(i32 %x) {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 %x, ptr %a
  call void @llvm.lifetime.start.p0(ptr %a)
  %v = load i32, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  ret i32 %v
}

define i32 @tgt(i32 %x) {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 %x, ptr %a
  %v = load i32, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  ret i32 %v
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
