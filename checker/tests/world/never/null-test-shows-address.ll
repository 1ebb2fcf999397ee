; The target may put %a and %b at one address, -%i, and return true. The source has them alive together.
; NEVER: proved

define i1 @src(i64 noundef %i) {
entry:
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  %p = getelementptr i8, ptr %a, i64 %i
  %c = icmp eq ptr %p, null
  call void @llvm.lifetime.end.p0(ptr %a)
  %q = getelementptr i8, ptr %b, i64 %i
  %d = icmp eq ptr %q, null
  call void @llvm.lifetime.end.p0(ptr %b)
  %r = and i1 %c, %d
  ret i1 %r
}

define i1 @tgt(i64 noundef %i) {
entry:
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  %p = getelementptr i8, ptr %a, i64 %i
  %c = icmp eq ptr %p, null
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  %q = getelementptr i8, ptr %b, i64 %i
  %d = icmp eq ptr %q, null
  call void @llvm.lifetime.end.p0(ptr %b)
  %r = and i1 %c, %d
  ret i1 %r
}
