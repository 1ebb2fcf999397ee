; A store through a derived pointer follows the end.

define void @f() {
entry:
  %a = alloca [2 x i32]
  %p = getelementptr i32, ptr %a, i64 1
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %p
  call void @llvm.lifetime.end.p0(ptr %a)
  store i32 2, ptr %p  ; FINDS: dead-store
  ret void
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
