; EXPECT: langref refuted
; The target spins when %c holds, and the source returns.

define void @src(i1 noundef %c) {
  ret void
}

define void @tgt(i1 noundef %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}
