; The layout is left to a triple whose pointers have 32 bits.
; NEVER: proved, for triple

define ptr @src(ptr %p) {
  %q = getelementptr ptr, ptr %p, i64 1
  ret ptr %q
}

define ptr @tgt(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 8
  ret ptr %q
}

target triple = "x86_64-unknown-linux-gnux32"
