; If %a lies at -%i, then %p has the address zero and still leads to %a. The target loads through null.
; NEVER: proved

define i32 @src(i64 noundef %i) {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  %p = getelementptr i8, ptr %a, i64 %i
  %c = icmp eq ptr %p, null
  %s = select i1 %c, ptr %p, ptr %p
  %n = sub i64 0, %i
  %q = getelementptr i8, ptr %s, i64 %n
  %v = load i32, ptr %q
  ret i32 %v
}

define i32 @tgt(i64 noundef %i) {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  %p = getelementptr i8, ptr %a, i64 %i
  %c = icmp eq ptr %p, null
  %s = select i1 %c, ptr null, ptr %p
  %n = sub i64 0, %i
  %q = getelementptr i8, ptr %s, i64 %n
  %v = load i32, ptr %q
  ret i32 %v
}
