; A loop with a scoped local, an invariant address to hoist and an invariant branch to version on.

define void @f(i32 noundef %n, i1 noundef %twice) {
entry:
  %pair = alloca [2 x i32]
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @llvm.lifetime.start.p0(ptr %pair)
  %second = getelementptr inbounds i8, ptr %pair, i64 4
  store i32 %i, ptr %second
  br i1 %twice, label %again, label %latch
again:
  call void @use(ptr %pair)
  br label %latch
latch:
  call void @use(ptr %second)
  call void @llvm.lifetime.end.p0(ptr %pair)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare void @use(ptr)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
