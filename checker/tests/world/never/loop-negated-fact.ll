; From the third lap on, %i is a result of @get and may be 5. The source then returns false.
; NEVER: proved
declare i1 @more()
declare i32 @get()
declare void @llvm.assume(i1)
define i1 @src(i32 noundef %x) {
e:
  %n = icmp ne i32 %x, 5
  call void @llvm.assume(i1 %n)
  br label %l
l:
  %i = phi i32 [0, %e], [%next, %l]
  %next = phi i32 [%x, %e], [%y, %l]
  %ne = icmp ne i32 %i, 5
  %y = call noundef i32 @get()
  %c = call i1 @more()
  br i1 %c, label %l, label %o
o:
  ret i1 %ne
}
define i1 @tgt(i32 noundef %x) {
e:
  %n = icmp ne i32 %x, 5
  call void @llvm.assume(i1 %n)
  br label %l
l:
  %i = phi i32 [0, %e], [%next, %l]
  %next = phi i32 [%x, %e], [%y, %l]
  %ne = icmp ne i32 %i, 5
  %y = call noundef i32 @get()
  %c = call i1 @more()
  br i1 %c, label %l, label %o
o:
  ret i1 true
}
