; Returning a pointer that is not captured is undefined, so the result may be null.
; ILLUSTRATES: promise.captures
; EXPECT: langref proved

define ptr @src(ptr captures(none) %p, i1 %c) {
entry:
  br i1 %c, label %leak, label %done
leak:
  ret ptr %p
done:
  ret ptr null
}

define ptr @tgt(ptr captures(none) %p, i1 %c) {
entry:
  ret ptr null
}
