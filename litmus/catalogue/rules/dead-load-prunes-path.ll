; A path that reads a dead object can be dropped only if that read is undefined.
; ILLUSTRATES: life.load-dead
; EXPECT: langref refuted
; EXPECT: langref-13 proved

define void @src(i1 noundef %c) {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  br i1 %c, label %read, label %done
read:
  %v = load i32, ptr %a
  call void @work()
  br label %done
done:
  ret void
}

define void @tgt(i1 noundef %c) {
entry:
  ret void
}

declare void @work()
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
