; An assumption moves above the branch that makes it true.
; ILLUSTRATES: control.unreachable
; EXPECT: langref refuted

define void @src(i1 noundef %c) {
entry:
  br i1 %c, label %then, label %join
then:
  call void @llvm.assume(i1 %c)
  br label %join
join:
  ret void
}

define void @tgt(i1 noundef %c) {
entry:
  call void @llvm.assume(i1 %c)
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  ret void
}

declare void @llvm.assume(i1)
