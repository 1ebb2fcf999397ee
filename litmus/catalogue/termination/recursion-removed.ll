; EXPECT: langref refuted
; The source recurses for ever, which is defined.

define void @src(i1 noundef %c) {
entry:
  br i1 %c, label %again, label %done
again:
  call void @src(i1 true)
  br label %done
done:
  ret void
}

define void @tgt(i1 noundef %c) {
  ret void
}
