; A callee that gets a `noalias` argument may free it, even without capturing it.
; EXPECT: langref refuted

define void @src(ptr noalias %p) {
entry:
  %u = load i32, ptr %p
  call void @nocap(ptr %p)
  ret void
}

define void @tgt(ptr noalias %p) {
entry:
  %u = load i32, ptr %p
  call void @nocap(ptr %p)
  %v = load i32, ptr %p
  ret void
}

declare void @nocap(ptr captures(none))
