; Only indices of zero exempt an `inbounds` address from being in bounds. An offset of zero does not.
; EXPECT: langref refuted

define ptr @src() {
  %q = getelementptr i8, ptr @g, i64 64
  ret ptr %q
}

define ptr @tgt() {
  %q = getelementptr i8, ptr @g, i64 64
  %r = getelementptr inbounds {}, ptr %q, i64 1
  ret ptr %r
}

@g = global i8 0
