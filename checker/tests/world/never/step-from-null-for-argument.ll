; %p may be a pointer that has been moved to the address zero, and that the source moves back. The target loads
; through null.
; NEVER: proved

define i32 @src(ptr noundef %p, i64 noundef %n) {
entry:
  %c = icmp eq ptr %p, null
  br i1 %c, label %T, label %F
T:
  %q = getelementptr i8, ptr %p, i64 %n
  %v = load i32, ptr %q
  ret i32 %v
F:
  ret i32 0
}

define i32 @tgt(ptr noundef %p, i64 noundef %n) {
entry:
  %c = icmp eq ptr %p, null
  br i1 %c, label %T, label %F
T:
  %q = getelementptr i8, ptr null, i64 %n
  %v = load i32, ptr %q
  ret i32 %v
F:
  ret i32 0
}
