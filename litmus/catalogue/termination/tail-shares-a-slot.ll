; EXPECT: langref refuted
; The inner call reads the outer slot after writing its own.

define i32 @src(ptr noundef %p, i1 noundef %c) {
entry:
  %slot = alloca i32
  %v = zext i1 %c to i32
  store i32 %v, ptr %slot
  br i1 %c, label %more, label %done
more:
  %r = call i32 @src(ptr %slot, i1 false)
  ret i32 %r
done:
  %w = load i32, ptr %p
  ret i32 %w
}

define i32 @tgt(ptr noundef %p, i1 noundef %c) {
entry:
  %slot = alloca i32
  br label %loop
loop:
  %q = phi ptr [ %p, %entry ], [ %slot, %loop ]
  %d = phi i1 [ %c, %entry ], [ false, %loop ]
  %v = zext i1 %d to i32
  store i32 %v, ptr %slot
  br i1 %d, label %loop, label %done
done:
  %w = load i32, ptr %q
  ret i32 %w
}
