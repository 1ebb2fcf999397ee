; If a start may move its object, an integer made before it is not the address.
; EXPECT: fresh-address refuted

define void @src() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  %i = ptrtoint ptr %a to i64
  call void @val64(i64 %i)
  call void @use(ptr %a)
  ret void
}

define void @tgt() {
entry:
  %a = alloca i32
  %i = ptrtoint ptr %a to i64
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @val64(i64 %i)
  call void @use(ptr %a)
  ret void
}

declare void @use(ptr)
declare void @val64(i64)
declare void @llvm.lifetime.start.p0(ptr)
