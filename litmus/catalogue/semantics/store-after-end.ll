; A store sinks below the end of its object's lifetime.
; ILLUSTRATES: life.store-dead
; EXPECT: langref refuted
; EXPECT: undef-store proved

define void @src(i1 noundef %flag, i8 %n) {
entry:
  %buf = alloca i8
  call void @llvm.lifetime.start.p0(ptr %buf)
  br i1 %flag, label %fill, label %skip
fill:
  store i8 %n, ptr %buf
  call void @llvm.lifetime.end.p0(ptr %buf)
  br label %skip
skip:
  ret void
}

define void @tgt(i1 noundef %flag, i8 %n) {
entry:
  %buf = alloca i8
  call void @llvm.lifetime.start.p0(ptr %buf)
  br i1 %flag, label %fill, label %skip
fill:
  call void @llvm.lifetime.end.p0(ptr %buf)
  store i8 %n, ptr %buf
  br label %skip
skip:
  ret void
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
