; An unordered load is no progress, so the source is undefined wherever the target spins.
; NEVER: refuted, for the induction failed

define void @src() mustprogress {
entry:
  br label %loop
loop:
  %v = load atomic i8, ptr @g unordered, align 4
  %c = icmp eq i8 %v, 0
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @tgt() mustprogress {
entry:
  %v = load atomic i8, ptr @g unordered, align 4
  %c = icmp eq i8 %v, 0
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

@g = global i8 0
