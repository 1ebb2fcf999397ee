; The callee steps from address zero back into %a, which it cannot do from a plain null.
; NEVER: proved
define i32 @k(ptr %s, i64 %n) {
  %q = getelementptr i8, ptr %s, i64 %n
  %v = load i32, ptr %q
  ret i32 %v
}

define i32 @src(i64 noundef %i) {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  %p = getelementptr i8, ptr %a, i64 %i
  %c = icmp eq ptr %p, null
  br i1 %c, label %T, label %F
T:
  %n = sub i64 0, %i
  %v = call i32 @k(ptr %p, i64 %n)
  ret i32 %v
F:
  ret i32 1
}

define i32 @tgt(i64 noundef %i) {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  %p = getelementptr i8, ptr %a, i64 %i
  %c = icmp eq ptr %p, null
  br i1 %c, label %T, label %F
T:
  %n = sub i64 0, %i
  %v = call i32 @k(ptr null, i64 %n)
  ret i32 %v
F:
  ret i32 1
}
