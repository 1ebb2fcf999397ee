; The callee is the same on both sides, but what it loads is poison only in the target.
; EXPECT: langref refuted
; EXPECT: langref-13 refuted

define i8 @src() {
entry:
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 1, ptr %a
  %seen = call i8 @peek(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret i8 %seen
}

define i8 @tgt() {
entry:
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 1, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  %seen = call i8 @peek(ptr %a)
  ret i8 %seen
}

define i8 @peek(ptr %p) {
entry:
  call void @tick()
  %value = load i8, ptr %p
  ret i8 %value
}

declare void @tick()
