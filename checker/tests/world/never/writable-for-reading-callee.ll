; The callee stores to memory that it only reads.
; NEVER: proved

define void @src() {
  %a = alloca i32
  store i32 0, ptr %a
  call void @ro(ptr  dereferenceable(4) %a)
  ret void
}

define void @tgt() {
  %a = alloca i32
  store i32 0, ptr %a
  call void @ro(ptr writable dereferenceable(4) %a)
  ret void
}

declare void @ro(ptr) memory(read)
