; The target's %a and %b are never alive together, so they may share an address and it may return true.
; NEVER: proved
define i1 @src() {
  %a = alloca i32
  %b = alloca i32
  %m = alloca [2 x ptr]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %b)
  store ptr %a, ptr %m
  %n = getelementptr i8, ptr %m, i64 8
  store ptr %b, ptr %n
  %s = load { i64, i64 }, ptr %m
  %x = extractvalue { i64, i64 } %s, 0
  %y = extractvalue { i64, i64 } %s, 1
  %c = icmp eq i64 %x, %y
  ret i1 %c
}
define i1 @tgt() {
  %a = alloca i32
  %b = alloca i32
  %m = alloca [2 x ptr]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  store ptr %a, ptr %m
  %n = getelementptr i8, ptr %m, i64 8
  store ptr %b, ptr %n
  %s = load { i64, i64 }, ptr %m
  %x = extractvalue { i64, i64 } %s, 0
  %y = extractvalue { i64, i64 } %s, 1
  %c = icmp eq i64 %x, %y
  ret i1 %c
}
