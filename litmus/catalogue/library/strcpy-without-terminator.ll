; The copy is one byte short.
; EXPECT: langref refuted

define ptr @src(ptr %p, ptr %q) {
  %r = call ptr @strcpy(ptr %p, ptr %q)
  ret ptr %r
}

define ptr @tgt(ptr %p, ptr %q) {
  %l = call i64 @strlen(ptr %q)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 %l, i1 false)
  ret ptr %p
}

declare i64 @strlen(ptr)
declare ptr @strcpy(ptr, ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
