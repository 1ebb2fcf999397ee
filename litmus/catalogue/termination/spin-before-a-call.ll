; EXPECT: langref refuted
; The target never makes the call.

define void @src(i1 noundef %c) {
  call void @f()
  ret void
}

define void @tgt(i1 noundef %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  call void @f()
  ret void
}

declare void @f()
