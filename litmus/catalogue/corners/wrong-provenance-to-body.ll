; An unchanged callee gets the right address with the wrong provenance, and stores through it.
; EXPECT: langref refuted

define void @src() {
entry:
  %a = alloca i32
  %b = alloca i32
  %i = ptrtoint ptr %a to i64
  %j = ptrtoint ptr %b to i64
  %d = sub i64 %j, %i
  %q = getelementptr i8, ptr %a, i64 %d
  call void @set(ptr %b)
  ret void
}

define void @tgt() {
entry:
  %a = alloca i32
  %b = alloca i32
  %i = ptrtoint ptr %a to i64
  %j = ptrtoint ptr %b to i64
  %d = sub i64 %j, %i
  %q = getelementptr i8, ptr %a, i64 %d
  call void @set(ptr %q)
  ret void
}

define void @set(ptr %p) {
  store i32 1, ptr %p
  ret void
}
