; EXPECT: langref refuted
; A volatile load is progress, but it is not a return.

define void @src() mustprogress {
entry:
  br label %loop
loop:
  %v = load volatile i32, ptr @g
  %c = icmp eq i32 %v, 0
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @tgt() mustprogress willreturn {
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
