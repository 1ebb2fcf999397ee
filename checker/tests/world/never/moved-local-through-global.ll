; The pointer in @gp follows %a. In the target it is left on a dead local.
; NEVER: under fresh-address proved

define void @src() {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store ptr %a, ptr @gp
  call void @f()
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  %p = load ptr, ptr @gp
  store i32 1, ptr %p
  ret void
}

define void @tgt() {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store ptr %a, ptr @gp
  call void @f()
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @use(ptr %b)
  %p = load ptr, ptr @gp
  store i32 1, ptr %p
  ret void
}

declare void @f()
declare void @use(ptr)
@gp = global ptr null
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
