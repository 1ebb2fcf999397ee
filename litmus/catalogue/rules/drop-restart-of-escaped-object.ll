; The object holds nothing, but @work may write to it through the address that @use kept.
; ILLUSTRATES: refine.liveness
; EXPECT: langref refuted

define void @src() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @work()
  ret void
}

define void @tgt() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @work()
  ret void
}

declare void @work()
declare void @use(ptr)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
