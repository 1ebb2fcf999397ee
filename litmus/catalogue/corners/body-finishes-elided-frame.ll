; A callee with a body may mark an elided frame as done.
; EXPECT: langref refuted

@co.resumers = private constant [3 x ptr] [ptr @co.resume, ptr @co.destroy, ptr @co.cleanup]

define fastcc void @co.resume(ptr align 8 dereferenceable(24) %h) {
  store ptr null, ptr %h
  ret void
}

define fastcc void @co.destroy(ptr align 8 dereferenceable(24) %h) {
  ret void
}

define fastcc void @co.cleanup(ptr align 8 dereferenceable(24) %h) {
  ret void
}

define void @step(ptr captures(none) %h) memory(argmem: readwrite, inaccessiblemem: readwrite) {
  store ptr null, ptr %h
  ret void
}

define i1 @src() {
  %id = call token @llvm.coro.id(i32 8, ptr null, ptr @co, ptr @co.resumers)
  %h = call ptr @llvm.coro.begin(token %id, ptr null)
  store ptr @co.resume, ptr %h
  %d = getelementptr i8, ptr %h, i64 8
  store ptr @co.cleanup, ptr %d
  call void @step(ptr %h)
  %r = load ptr, ptr %h
  %done = icmp eq ptr %r, null
  %r2 = load ptr, ptr %d
  %same = icmp eq ptr %r2, @co.cleanup
  ret i1 %done
}

define i1 @tgt() {
  %h = alloca [24 x i8], align 8
  store ptr @co.resume, ptr %h
  %d = getelementptr i8, ptr %h, i64 8
  store ptr @co.cleanup, ptr %d
  call void @step(ptr %h)
  %r = load ptr, ptr %h
  %done = icmp eq ptr %r, null
  %r2 = load ptr, ptr %d
  %same = icmp eq ptr %r2, @co.cleanup
  ret i1 false
}

declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare ptr @llvm.coro.begin(token, ptr)
declare void @co()
