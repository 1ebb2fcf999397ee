; A local escapes through a vector of pointers.
; EXPECT: langref refuted

define i8 @src() {
  %a = alloca i8
  store i8 1, ptr %a
  %v = getelementptr i8, ptr %a, <2 x i64> zeroinitializer
  call void @g(<2 x ptr> %v)
  %r = load i8, ptr %a
  ret i8 %r
}

define i8 @tgt() {
  %a = alloca i8
  store i8 1, ptr %a
  %v = getelementptr i8, ptr %a, <2 x i64> zeroinitializer
  call void @g(<2 x ptr> %v)
  ret i8 1
}

declare void @g(<2 x ptr>)
