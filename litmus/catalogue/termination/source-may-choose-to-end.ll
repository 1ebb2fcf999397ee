; EXPECT: langref proved
; The source may leave at once.

define void @src() {
entry:
  br label %loop
loop:
  %c = freeze i1 poison
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @tgt() {
  ret void
}
