; A freeze sinks into a loop, where each iteration may choose anew.
; EXPECT: langref refuted

define void @src() {
entry:
  %z = freeze i32 poison
  br label %l
l:
  call void @val(i32 %z)
  %c = call i1 @cond()
  br i1 %c, label %l, label %x
x:
  ret void
}

define void @tgt() {
entry:
  br label %l
l:
  %z = freeze i32 poison
  call void @val(i32 %z)
  %c = call i1 @cond()
  br i1 %c, label %l, label %x
x:
  ret void
}

declare void @val(i32)
declare noundef i1 @cond()
