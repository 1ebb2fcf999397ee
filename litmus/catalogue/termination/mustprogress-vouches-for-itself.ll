; For a true %c the source recurses for ever. The new mustprogress makes that undefined.
; EXPECT: langref refuted
; SOURCE: mustprogress-vouches-for-itself.before.ll
; FUNCTION: f

define void @f(i1 noundef %c) mustprogress nounwind memory(none) {
  br i1 %c, label %again, label %done
again:
  call void @f(i1 %c)
  br label %done
done:
  ret void
}
