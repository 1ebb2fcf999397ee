; After a lap through %set, the source returns 7. The target always returns 5.
; NEVER: proved
declare i1 @more() memory(inaccessiblemem: readwrite) nounwind
declare void @change()
define i32 @src(ptr %p) {
entry:
  %v0 = load i32, ptr %p
  %e0 = icmp eq i32 %v0, 5
  br i1 %e0, label %head, label %out
head:
  %c = call i1 @more()
  br i1 %c, label %body, label %exit
body:
  %d = call i1 @more()
  br i1 %d, label %reload, label %set
reload:
  call void @change()
  %v1 = load i32, ptr %p
  %e1 = icmp eq i32 %v1, 5
  call void @llvm.assume(i1 %e1)
  br label %head
set:
  %s = call i1 @more()
  store i32 7, ptr %p
  br label %head
exit:
  %r = load i32, ptr %p
  ret i32 %r
out:
  ret i32 0
}
define i32 @tgt(ptr %p) {
entry:
  %v0 = load i32, ptr %p
  %e0 = icmp eq i32 %v0, 5
  br i1 %e0, label %head, label %out
head:
  %v = phi i32 [ %v0, %entry ], [ %v1, %reload ], [ 7, %set ]
  %c = call i1 @more()
  br i1 %c, label %body, label %exit
body:
  %d = call i1 @more()
  br i1 %d, label %reload, label %set
reload:
  call void @change()
  %v1 = load i32, ptr %p
  %e1 = icmp eq i32 %v1, 5
  call void @llvm.assume(i1 %e1)
  br label %head
set:
  %s = call i1 @more()
  store i32 7, ptr %p
  br label %head
exit:
  ret i32 5
out:
  ret i32 0
}
