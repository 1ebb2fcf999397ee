; The callee is at fault only when this caller calls it, and only for one argument. It returns to an invoke.

define void @set(ptr %p, i32 %n) {
entry:
  %hit = icmp eq i32 %n, 12345
  br i1 %hit, label %write, label %out
write:
  store i32 1, ptr %p  ; FINDS: dead-store
  br label %out
out:
  ret void
}

define void @nothing() {
  ret void
}

define void @f(i32 noundef %n) personality ptr @personality {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  invoke void @nothing() to label %next unwind label %pad
next:
  call void @set(ptr %a, i32 %n)
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}

declare i32 @personality(...)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
