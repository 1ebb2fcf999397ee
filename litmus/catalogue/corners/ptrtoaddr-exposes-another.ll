; The target exposes %b in place of %a, and so cannot reach %a by its address.
; EXPECT: langref refuted

define i64 @src() {
e:
  %a = alloca i64
  %b = alloca i64
  store i64 1, ptr %a
  %i = ptrtoint ptr %a to i64
  %j = ptrtoaddr ptr %b to i64
  %q = inttoptr i64 %i to ptr
  %n = call i64 @num()
  %z = icmp eq i64 %n, 77
  br i1 %z, label %y, label %x
x:
  ret i64 0
y:
  %v = load i64, ptr %q
  ret i64 %v
}
define i64 @tgt() {
e:
  %a = alloca i64
  %b = alloca i64
  store i64 1, ptr %a
  %i = ptrtoaddr ptr %a to i64
  %j = ptrtoint ptr %b to i64
  %q = inttoptr i64 %i to ptr
  %n = call i64 @num()
  %z = icmp eq i64 %n, 77
  br i1 %z, label %y, label %x
x:
  ret i64 0
y:
  %v = load i64, ptr %q
  ret i64 %v
}
declare noundef i64 @num()
