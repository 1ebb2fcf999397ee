; The loop runs once more than the memset allows for.
; NEVER: proved

define void @src(ptr noundef %p, i32 noundef %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %before, label %out
before:
  br label %loop
loop:
  %i = phi i32 [ 0, %before ], [ %next, %loop ]
  %wide = zext i32 %i to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %wide
  store i32 16843009, ptr %at, align 4
  %next = add nuw nsw i32 %i, 1
  %more = icmp sle i32 %next, %n
  br i1 %more, label %loop, label %out
out:
  ret void
}

define void @tgt(ptr noundef %p, i32 noundef %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %before, label %out
before:
  %count = zext i32 %n to i64
  %len = shl i64 %count, 2
  call void @llvm.memset.p0.i64(ptr align 4 %p, i8 1, i64 %len, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %before ], [ %next, %loop ]
  %next = add nuw nsw i32 %i, 1
  %more = icmp sle i32 %next, %n
  br i1 %more, label %loop, label %out
out:
  ret void
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
