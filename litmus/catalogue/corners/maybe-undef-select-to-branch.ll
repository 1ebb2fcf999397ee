; A select becomes a branch on bytes that the callee may have left undef.
; EXPECT: langref refuted

define i32 @src() {
entry:
  %a = alloca i1
  call void @use(ptr %a)
  %c = load i1, ptr %a
  %s = select i1 %c, i32 1, i32 2
  %d = udiv i32 8, %s
  ret i32 %d
}

define i32 @tgt() {
entry:
  %a = alloca i1
  call void @use(ptr %a)
  %c = load i1, ptr %a
  br i1 %c, label %y, label %n
y:
  br label %n
n:
  %s = phi i32 [1, %y], [2, %entry]
  %d = udiv i32 8, %s
  ret i32 %d
}

declare void @use(ptr)
