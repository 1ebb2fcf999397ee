; A start becomes conditional on an object that already holds a value. Where it is skipped, poison
; in the old contents shows in place of undef.
; EXPECT: langref refuted
; EXPECT: undef-store refuted
; EXPECT: poison-store proved
; EXPECT: tethered refuted

define i32 @src(i1 noundef %c, i32 %x) {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 %x, ptr %a
  call void @llvm.lifetime.start.p0(ptr %a)
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt(i1 noundef %c, i32 %x) {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 %x, ptr %a
  br i1 %c, label %then, label %join
then:
  call void @llvm.lifetime.start.p0(ptr %a)
  br label %join
join:
  %v = load i32, ptr %a
  ret i32 %v
}

declare void @llvm.lifetime.start.p0(ptr)
