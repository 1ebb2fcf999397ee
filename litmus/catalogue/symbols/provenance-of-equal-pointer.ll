; %a may have the address of %b, and be based on another object.
; EXPECT: langref refuted

define i8 @src(ptr %a, ptr %b) {
  %c = icmp eq ptr %a, %b
  br i1 %c, label %t, label %x
t:
  %v = load i8, ptr %b
  ret i8 %v
x:
  ret i8 0
}

define i8 @tgt(ptr %a, ptr %b) {
  %c = icmp eq ptr %a, %b
  br i1 %c, label %t, label %x
t:
  %v = load i8, ptr %a
  ret i8 %v
x:
  ret i8 0
}
