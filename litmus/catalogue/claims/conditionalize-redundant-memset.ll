; A memset may be skipped where the bytes have its value already.
; EXPECT: langref proved
; EXPECT: undef-store proved
; EXPECT: poison-store proved
; EXPECT: tethered proved

define void @src(i1 noundef %c) {
entry:
  %a = alloca i32
  store i32 0, ptr %a
  call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 4, i1 false)
  call void @use(ptr %a)
  ret void
}

define void @tgt(i1 noundef %c) {
entry:
  %a = alloca i32
  store i32 0, ptr %a
  br i1 %c, label %then, label %join
then:
  call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 4, i1 false)
  br label %join
join:
  call void @use(ptr %a)
  ret void
}

declare void @use(ptr)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
