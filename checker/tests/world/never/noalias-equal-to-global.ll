; Where %p is @g, both loads read the same bytes.
; NEVER: refuted

@g = global i32 0

define i32 @src(ptr noalias %p) {
  %c = icmp eq ptr %p, @g
  br i1 %c, label %t, label %e
t:
  %v = load i32, ptr %p
  ret i32 %v
e:
  ret i32 0
}

define i32 @tgt(ptr noalias %p) {
  %c = icmp eq ptr %p, @g
  br i1 %c, label %t, label %e
t:
  %v = load i32, ptr @g
  ret i32 %v
e:
  ret i32 0
}
