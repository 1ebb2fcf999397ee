; EXPECT: langref proved
; A volatile load is progress.

define void @src() {
entry:
  br label %loop
loop:
  %v = load volatile i32, ptr @g
  %c = icmp eq i32 %v, 0
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @tgt() mustprogress {
entry:
  br label %loop
loop:
  %v = load volatile i32, ptr @g
  %c = icmp eq i32 %v, 0
  br i1 %c, label %loop, label %done
done:
  ret void
}

@g = global i32 0
