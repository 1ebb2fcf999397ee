; Both sides keep every marker, but the pointer that @find returns may lead to the local.
; EXPECT: langref refuted

define i8 @src() {
entry:
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  %p = call ptr @find(ptr %a)
  %value = load i8, ptr %p
  call void @llvm.lifetime.end.p0(ptr %a)
  ret i8 %value
}

define i8 @tgt() {
entry:
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  %p = call ptr @find(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  %value = load i8, ptr %p
  ret i8 %value
}

declare ptr @find(ptr)
