; For a true %c the source recurses for ever. The new mustprogress and willreturn make that undefined.
; EXPECT: langref refuted
; SOURCE: willreturn-vouches-for-itself.before.ll
; FUNCTION: f

define void @f(i1 noundef %c) mustprogress willreturn nounwind memory(none) {
  br i1 %c, label %again, label %done
again:
  call void @f(i1 %c)
  br label %done
done:
  ret void
}
