; Both are defined under langref.

define i32 @f() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)  ; FINDS: double-start
  call void @llvm.lifetime.end.p0(ptr %a)
  %v = load i32, ptr %a  ; FINDS: dead-load
  ret i32 %v
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
