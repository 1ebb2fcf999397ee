; Code is versioned, and the fast copy loses its markers. The start in the other copy still makes
; the object dead at first.
; EXPECT: langref refuted
; EXPECT: undef-store proved
; EXPECT: poison-store proved
; EXPECT: tethered refuted

define void @src(i1 noundef %fast) {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

define void @tgt(i1 noundef %fast) {
entry:
  %a = alloca i32
  br i1 %fast, label %optimised, label %original
optimised:
  store i32 1, ptr %a
  call void @use(ptr %a)
  ret void
original:
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

declare void @use(ptr)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
