; Both give zeroed memory, or null.
; EXPECT: langref proved

define ptr @src(i64 noundef %n) {
entry:
  %p = call ptr @malloc(i64 %n)
  %c = icmp eq ptr %p, null
  br i1 %c, label %e, label %z
z:
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  br label %e
e:
  ret ptr %p
}

define ptr @tgt(i64 noundef %n) {
  %p = call ptr @calloc(i64 1, i64 %n)
  ret ptr %p
}

declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
