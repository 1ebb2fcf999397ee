; A `double` and an `i64` with the same bits travel in different registers.
; EXPECT: langref refuted

define void @src(ptr noundef %callee, i64 noundef %bits) {
entry:
  %number = bitcast i64 %bits to double
  call void %callee(double %number)
  ret void
}

define void @tgt(ptr noundef %callee, i64 noundef %bits) {
entry:
  call void %callee(i64 %bits)
  ret void
}
