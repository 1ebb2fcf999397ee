; There is no old object to free.
; EXPECT: langref proved

define ptr @src(i64 %n) {
  %q = call ptr @realloc(ptr null, i64 %n)
  ret ptr %q
}

define ptr @tgt(i64 %n) {
  %q = call ptr @malloc(i64 %n)
  ret ptr %q
}

declare ptr @malloc(i64)
declare ptr @realloc(ptr, i64)
