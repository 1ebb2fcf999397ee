; The copy includes the terminator.
; EXPECT: langref proved

define ptr @src(ptr %p) {
  %r = call ptr @strcpy(ptr %p, ptr @s)
  ret ptr %r
}

define ptr @tgt(ptr %p) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @s, i64 3, i1 false)
  ret ptr %p
}

@s = constant [3 x i8] c"ab\00"
declare ptr @strcpy(ptr, ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
