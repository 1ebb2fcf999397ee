; Two values first differ in the seventh iteration.
; EXPECT: langref refuted

define void @src() {
entry:
  br label %l
l:
  %v0 = phi i32 [0, %entry], [1, %l]
  %v1 = phi i32 [0, %entry], [%v0, %l]
  %v2 = phi i32 [0, %entry], [%v1, %l]
  %v3 = phi i32 [0, %entry], [%v2, %l]
  %v4 = phi i32 [0, %entry], [%v3, %l]
  %v5 = phi i32 [0, %entry], [%v4, %l]
  %v6 = phi i32 [0, %entry], [%v5, %l]
  call void @val(i32 %v5)
  %c = call i1 @cond()
  br i1 %c, label %l, label %x
x:
  ret void
}

define void @tgt() {
entry:
  br label %l
l:
  %v0 = phi i32 [0, %entry], [1, %l]
  %v1 = phi i32 [0, %entry], [%v0, %l]
  %v2 = phi i32 [0, %entry], [%v1, %l]
  %v3 = phi i32 [0, %entry], [%v2, %l]
  %v4 = phi i32 [0, %entry], [%v3, %l]
  %v5 = phi i32 [0, %entry], [%v4, %l]
  %v6 = phi i32 [0, %entry], [%v5, %l]
  call void @val(i32 %v6)
  %c = call i1 @cond()
  br i1 %c, label %l, label %x
x:
  ret void
}

declare void @val(i32)
declare noundef i1 @cond()
