; A store through a readonly parameter is undefined, so it may go.
; ILLUSTRATES: promise.memory
; EXPECT: langref proved

define void @src(ptr readonly %p, i1 %c) {
entry:
  br i1 %c, label %write, label %done
write:
  store i8 1, ptr %p
  br label %done
done:
  ret void
}

define void @tgt(ptr readonly %p, i1 %c) {
entry:
  ret void
}
