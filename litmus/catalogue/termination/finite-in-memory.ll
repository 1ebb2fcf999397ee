; EXPECT: langref proved
; The counter is a local.

define void @src(i32 noundef %n) {
entry:
  %p = alloca i32
  store i32 0, ptr %p
  br label %loop
loop:
  %i = load i32, ptr %p
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %next = add nsw i32 %i, 1
  store i32 %next, ptr %p
  br label %loop
done:
  ret void
}

define void @tgt(i32 noundef %n) {
  ret void
}
