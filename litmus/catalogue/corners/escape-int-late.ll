; A local first escapes in the third iteration, as an integer.
; EXPECT: langref refuted

define void @src() {
entry:
  %a = alloca i32
  %ia = ptrtoint ptr %a to i64
  br label %l
l:
  %p = phi i64 [0, %entry], [%q, %l]
  %q = phi i64 [0, %entry], [%ia, %l]
  store i32 1, ptr %a
  call void @val64(i64 %p)
  %c = call i1 @cond()
  br i1 %c, label %l, label %x
x:
  ret void
}

define void @tgt() {
entry:
  %a = alloca i32
  %ia = ptrtoint ptr %a to i64
  br label %l
l:
  %p = phi i64 [0, %entry], [%q, %l]
  %q = phi i64 [0, %entry], [%ia, %l]
  store i32 2, ptr %a
  call void @val64(i64 %p)
  %c = call i1 @cond()
  br i1 %c, label %l, label %x
x:
  ret void
}

declare void @val64(i64)
declare noundef i1 @cond()
