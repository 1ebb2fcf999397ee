; %p may point to %a, and then has another address after the second start.
; NEVER: under fresh-address proved, for has moved

define void @src() {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  %p = call noundef ptr @get()
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  %i = ptrtoint ptr %p to i64
  call void @o64(i64 %i)
  ret void
}

define void @tgt() {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  %p = call noundef ptr @get()
  %i = ptrtoint ptr %p to i64
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @o64(i64 %i)
  ret void
}

declare void @use(ptr)
declare void @o64(i64)
declare ptr @get()
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
