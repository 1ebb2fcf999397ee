; %p may point to %a, and then follows it. In the target it is left on a dead local.
; NEVER: under fresh-address proved, for has moved

define void @src() {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  %p = call ptr @get()
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  store i32 1, ptr %p
  ret void
}

define void @tgt() {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  %p = call ptr @get()
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @use(ptr %b)
  store i32 1, ptr %p
  ret void
}

declare void @use(ptr)
declare ptr @get()
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
