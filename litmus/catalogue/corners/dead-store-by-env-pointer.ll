; A store through the environment's pointer sinks below the end of the local that it may point to.
; EXPECT: langref refuted

define void @src() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  %q = call ptr @get()
  store i32 1, ptr %q
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

define void @tgt() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  %q = call ptr @get()
  call void @llvm.lifetime.end.p0(ptr %a)
  store i32 1, ptr %q
  ret void
}

declare void @use(ptr)
declare ptr @get()
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
