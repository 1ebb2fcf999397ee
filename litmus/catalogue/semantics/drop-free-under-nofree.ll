; Freeing a nofree parameter is undefined, so that path may give anything.
; ILLUSTRATES: promise.conduct
; EXPECT: langref proved

define i8 @src(ptr nofree nonnull %p, i1 %c) {
entry:
  br i1 %c, label %release, label %done
release:
  call void @free(ptr %p)
  ret i8 1
done:
  ret i8 0
}

define i8 @tgt(ptr nofree nonnull %p, i1 %c) {
entry:
  ret i8 0
}

declare void @free(ptr)
