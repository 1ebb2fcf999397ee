; EXPECT: langref refuted
; The counter changes, but does not steer the loop.

define void @src(i1 noundef %c) {
entry:
  br label %loop
loop:
  %v = load i32, ptr @g
  %w = add i32 %v, 1
  store i32 %w, ptr @g
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @tgt(i1 noundef %c) {
  %v = load i32, ptr @g
  %w = add i32 %v, 1
  store i32 %w, ptr @g
  ret void
}

@g = global i32 0
