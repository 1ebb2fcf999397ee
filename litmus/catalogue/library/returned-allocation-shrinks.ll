; The caller may use all sixteen bytes.
; EXPECT: langref refuted

define ptr @src() {
  %p = call ptr @malloc(i64 16)
  ret ptr %p
}

define ptr @tgt() {
  %p = call ptr @malloc(i64 8)
  ret ptr %p
}

declare ptr @malloc(i64)
