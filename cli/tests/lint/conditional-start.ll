; One path reaches the store and the end with no start.

define void @f(i1 noundef %c) {
entry:
  %a = alloca i32
  br i1 %c, label %l, label %j
l:
  call void @llvm.lifetime.start.p0(ptr %a)
  br label %j
j:
  store i32 1, ptr %a  ; FINDS: dead-store
  call void @llvm.lifetime.end.p0(ptr %a)  ; FINDS: unmatched-end
  ret void
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
