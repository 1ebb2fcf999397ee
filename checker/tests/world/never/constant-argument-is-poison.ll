; The range makes the argument poison, which the source of @k ignores. The target assumes that it is 7.
; NEVER: proved
; SOURCE: constant-argument-is-poison.before.ll
; FUNCTION: f

define internal void @k(i32 %x) noinline {
  %c = icmp eq i32 %x, 7
  call void @llvm.assume(i1 %c)
  ret void
}
define void @f() {
  call void @k(i32 range(i32 0, 5) 7)
  ret void
}
