; An allocation that both sides make loses its null check.
; EXPECT: langref refuted

define void @src() {
entry:
  %p = call ptr @malloc(i64 4)
  %c = icmp eq ptr %p, null
  br i1 %c, label %n, label %y
n:
  ret void
y:
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

define void @tgt() {
entry:
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p
  call void @use(ptr %p)
  ret void
}

declare void @use(ptr)
declare noalias ptr @malloc(i64)
