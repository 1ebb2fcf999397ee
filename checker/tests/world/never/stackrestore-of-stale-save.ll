; %b was allocated after %s2 was saved, so the target pops it.
; NEVER: proved, for stackrestore

declare void @use(ptr)

define i64 @src(i64 noundef %n) {
  %s1 = call ptr @llvm.stacksave()
  %a = alloca i8, i64 %n
  %s2 = call ptr @llvm.stacksave()
  call void @llvm.stackrestore(ptr %s1)
  %b = alloca i64, i64 64
  %s3 = call ptr @llvm.stacksave()
  %c = alloca i8, i64 %n
  call void @llvm.stackrestore(ptr %s3)
  store i64 1, ptr %b
  call void @use(ptr %b)
  ret i64 0
}

define i64 @tgt(i64 noundef %n) {
  %s1 = call ptr @llvm.stacksave()
  %a = alloca i8, i64 %n
  %s2 = call ptr @llvm.stacksave()
  call void @llvm.stackrestore(ptr %s1)
  %b = alloca i64, i64 64
  %s3 = call ptr @llvm.stacksave()
  %c = alloca i8, i64 %n
  call void @llvm.stackrestore(ptr %s2)
  store i64 1, ptr %b
  call void @use(ptr %b)
  ret i64 0
}
