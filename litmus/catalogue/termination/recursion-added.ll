; EXPECT: langref refuted
; The target recurses for ever.

define void @src(i1 noundef %c) {
  ret void
}

define void @tgt(i1 noundef %c) {
entry:
  br i1 %c, label %again, label %done
again:
  call void @tgt(i1 true)
  br label %done
done:
  ret void
}
