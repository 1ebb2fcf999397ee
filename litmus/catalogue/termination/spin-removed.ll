; EXPECT: langref refuted
; The source spins when %c holds, which is defined, and the target returns.

define void @src(i1 noundef %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @tgt(i1 noundef %c) {
  ret void
}
