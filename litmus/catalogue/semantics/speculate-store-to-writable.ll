; The byte is writable, so the target may store to it on both paths.
; ILLUSTRATES: promise.writable
; EXPECT: langref proved

define void @src(ptr noalias writable dereferenceable(1) %p, i1 noundef %c) {
entry:
  br i1 %c, label %write, label %done
write:
  store i8 1, ptr %p
  br label %done
done:
  ret void
}

define void @tgt(ptr noalias writable dereferenceable(1) %p, i1 noundef %c) {
entry:
  %old = load i8, ptr %p
  %new = select i1 %c, i8 1, i8 %old
  store i8 %new, ptr %p
  ret void
}
