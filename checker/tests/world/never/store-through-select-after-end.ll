; The target stores to %a, through a select, after its lifetime has ended.
; NEVER: proved
define void @src(i8 noundef %x) {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}
define void @tgt(i8 noundef %x) {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  %c = icmp ule i8 %x, 255
  %p = select i1 %c, ptr %a, ptr %b
  store i32 1, ptr %p
  ret void
}
