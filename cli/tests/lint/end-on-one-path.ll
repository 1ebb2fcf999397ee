; The ends do not post-dominate the start. Unwinding from @work does not count.

define void @f(i1 noundef %c) {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @work(ptr %a)
  br i1 %c, label %early, label %late
early:
  ret void  ; FINDS: missing-end
late:
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

declare void @work(ptr)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
