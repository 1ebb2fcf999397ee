define internal ptr @k(ptr noundef %p, i64 noundef %i) {
  %q = inttoptr i64 %i to ptr
  %same = icmp eq ptr %p, %q
  br i1 %same, label %yes, label %no
yes:
  ret ptr %p
no:
  unreachable
}
define internal i32 @m() {
  %a = alloca i32
  store i32 1, ptr %a
  %i = ptrtoaddr ptr %a to i64
  %q = call ptr @k(ptr %a, i64 %i)
  %v = load i32, ptr %q
  ret i32 %v
}
define i32 @f() {
  %v = call i32 @m()
  ret i32 %v
}
