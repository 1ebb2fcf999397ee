; With this triple and no datalayout, LLVM takes x86-64's, where the i64 field is at offset 8.
; EXPECT: langref refuted
target triple = "x86_64-unknown-linux-gnu"
define ptr @src(ptr %p) {
  %q = getelementptr {i32, i64}, ptr %p, i64 0, i32 1
  ret ptr %q
}
define ptr @tgt(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4
  ret ptr %q
}
