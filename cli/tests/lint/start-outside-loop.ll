; The second iteration finds the object dead.

define void @f() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  br label %loop
loop:
  store i32 1, ptr %a  ; FINDS: dead-store
  call void @llvm.lifetime.end.p0(ptr %a)  ; FINDS: unmatched-end
  %again = call i1 @more()
  br i1 %again, label %loop, label %out
out:
  ret void
}

declare noundef i1 @more()
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
