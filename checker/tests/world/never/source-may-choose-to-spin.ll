; The source may choose to spin too.
; NEVER: refuted, for the induction failed

define void @src() {
entry:
  %c = freeze i1 poison
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @tgt() {
entry:
  br label %loop
loop:
  br label %loop
}
