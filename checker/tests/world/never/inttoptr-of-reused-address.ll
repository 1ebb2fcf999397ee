; A smaller block may have taken the address during the call.
; NEVER: proved

declare i64 @addr()

define i8 @src(i64 noundef %i) {
  %p = inttoptr i64 %i to ptr
  %o = load i64, ptr %p, align 1
  %j = call noundef i64 @addr()
  %c = icmp eq i64 %i, %j
  br i1 %c, label %y, label %n
n:
  ret i8 0
y:
  %q = inttoptr i64 %j to ptr
  %v = load i8, ptr %q
  ret i8 %v
}

define i8 @tgt(i64 noundef %i) {
  %p = inttoptr i64 %i to ptr
  %o = load i64, ptr %p, align 1
  %j = call noundef i64 @addr()
  %c = icmp eq i64 %i, %j
  br i1 %c, label %y, label %n
n:
  ret i8 0
y:
  %q = inttoptr i64 %j to ptr
  %v = load i8, ptr %q
  %w = load i64, ptr %q, align 1
  ret i8 %v
}
