; @g holds the address of %a, which is exposed, so the callee may read it.
; NEVER: proved

declare i8 @rdall() memory(read) nounwind willreturn
@g = global i64 0

define i8 @src(i64 noundef %x) {
  %a = alloca i64
  %b = alloca i64
  store i64 1, ptr %a
  store i64 1, ptr %b
  %i = ptrtoint ptr %a to i64
  %e = icmp eq i64 %i, %x
  br i1 %e, label %y, label %n
n:
  ret i8 0
y:
  store i64 %x, ptr @g
  %v = call i8 @rdall()
  store i64 2, ptr %a
  ret i8 %v
}

define i8 @tgt(i64 noundef %x) {
  %a = alloca i64
  %b = alloca i64
  store i64 1, ptr %a
  store i64 1, ptr %b
  %i = ptrtoint ptr %a to i64
  %e = icmp eq i64 %i, %x
  br i1 %e, label %y, label %n
n:
  ret i8 0
y:
  store i64 %x, ptr @g
  store i64 2, ptr %a
  %v = call i8 @rdall()
  ret i8 %v
}
