; The markers leave undef in @g. Without them, any poison that was there stays.
; RUN: opt < %s -passes=dce -S

@g = global i32 0

define void @f() {
  call void @llvm.lifetime.start.p0(i64 4, ptr @g)
  call void @llvm.lifetime.end.p0(i64 4, ptr @g)
  ret void
}

declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)

; From LLVM's `DCE/basic.ll`.
