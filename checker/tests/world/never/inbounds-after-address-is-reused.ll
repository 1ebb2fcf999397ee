; @replace may free the object at %i and put one of a single byte there.
; NEVER: proved

define ptr @src(i64 noundef %i) {
  %p = inttoptr i64 %i to ptr
  %o = load i64, ptr %p, align 1
  call void @replace()
  %q = inttoptr i64 %i to ptr
  %v = load i8, ptr %q
  %r = getelementptr i8, ptr %q, i64 8
  ret ptr %r
}

define ptr @tgt(i64 noundef %i) {
  %p = inttoptr i64 %i to ptr
  %o = load i64, ptr %p, align 1
  call void @replace()
  %q = inttoptr i64 %i to ptr
  %v = load i8, ptr %q
  %r = getelementptr inbounds i8, ptr %q, i64 8
  ret ptr %r
}

declare void @replace()
