; EXPECT: langref proved
; Each stackrestore finds its own stacksave again in every iteration.
declare void @nc2(ptr captures(none), ptr captures(none))

define void @src(i64 noundef %n) {
  br label %l
l:
  %i = phi i64 [0, %0], [%j, %l]
  %s = call ptr @llvm.stacksave()
  %a = alloca i8, i64 %n
  %t = call ptr @llvm.stacksave()
  %b = alloca i8, i64 %n
  call void @nc2(ptr %a, ptr %b)
  call void @llvm.stackrestore(ptr %t)
  call void @llvm.stackrestore(ptr %s)
  %j = add i64 %i, 1
  %c = icmp ult i64 %j, %n
  br i1 %c, label %l, label %e
e:
  ret void
}

define void @tgt(i64 noundef %n) {
  br label %l
l:
  %i = phi i64 [0, %0], [%j, %l]
  %s = call ptr @llvm.stacksave()
  %a = alloca i8, i64 %n
  %t = call ptr @llvm.stacksave()
  %b = alloca i8, i64 %n
  call void @nc2(ptr %a, ptr %b)
  call void @llvm.stackrestore(ptr %t)
  call void @llvm.stackrestore(ptr %s)
  %j = sub i64 %i, -1
  %c = icmp ult i64 %j, %n
  br i1 %c, label %l, label %e
e:
  ret void
}
