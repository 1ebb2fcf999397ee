; The target may put %a and %b at one address, since it then starts neither, and return 1.
; NEVER: proved

define i32 @src() {
entry:
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  %c = icmp eq ptr %a, %b
  br i1 %c, label %T, label %F
T:
  ret i32 0
F:
  ret i32 0
}

define i32 @tgt() {
entry:
  %a = alloca i32
  %b = alloca i32
  %c = icmp eq ptr %a, %b
  br i1 %c, label %T, label %F
T:
  ret i32 1
F:
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  ret i32 0
}
