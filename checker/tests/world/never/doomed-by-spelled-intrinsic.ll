; The `longjmp` does not return, whatever its declaration says. So the source never comes to `unreachable`.
; NEVER: proved

declare void @g() willreturn nounwind
declare void @llvm.debugtrap() willreturn nounwind
declare void @llvm.eh.sjlj.longjmp(ptr) willreturn nounwind

define void @src(ptr %p, i1 noundef %c) {
  br i1 %c, label %a, label %b
a:
  call void @g()
  call void @llvm.eh.sjlj.longjmp(ptr %p)
  unreachable
b:
  ret void
}

define void @tgt(ptr %p, i1 noundef %c) {
  br i1 %c, label %a, label %b
a:
  unreachable
b:
  ret void
}
