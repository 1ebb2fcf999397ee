; The result does not count the terminator.
; EXPECT: langref proved

define i32 @src(ptr %p) {
  %r = call i32 (ptr, ptr, ...) @sprintf(ptr %p, ptr @format, ptr @s)
  ret i32 %r
}

define i32 @tgt(ptr %p) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @s, i64 3, i1 false)
  ret i32 2
}

@format = constant [3 x i8] c"%s\00"
@s = constant [3 x i8] c"ab\00"
declare i32 @sprintf(ptr, ptr, ...)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
