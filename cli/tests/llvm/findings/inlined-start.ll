; RUN: opt -passes=inline -S %s

declare void @use(ptr)
declare void @llvm.lifetime.start.p0(i64, ptr)

define void @reset(ptr %p) {
  call void @llvm.lifetime.start.p0(i64 1, ptr %p)
  ret void
}

define void @f() {
  %local = alloca i8
  store i8 1, ptr %local
  call void @use(ptr %local)
  call void @reset(ptr %local)
  ret void
}

; From LLVM's `Inline/alloca-bonus.ll`.
