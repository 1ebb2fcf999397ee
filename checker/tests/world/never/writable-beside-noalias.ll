; The callee may read the bytes through its `noalias` parameter, and now stores to them through the other.
; NEVER: proved

define void @src() {
  %a = alloca i32
  store i32 0, ptr %a
  call void @two(ptr noalias %a, ptr  dereferenceable(4) %a)
  ret void
}

define void @tgt() {
  %a = alloca i32
  store i32 0, ptr %a
  call void @two(ptr noalias %a, ptr writable dereferenceable(4) %a)
  ret void
}

declare void @two(ptr, ptr)
