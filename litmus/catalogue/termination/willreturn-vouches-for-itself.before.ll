define void @f(i1 noundef %c) nounwind memory(none) {
  br i1 %c, label %again, label %done
again:
  call void @f(i1 %c)
  br label %done
done:
  ret void
}
