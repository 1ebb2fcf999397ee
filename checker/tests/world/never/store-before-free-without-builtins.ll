; In the target @free is an ordinary function, which may read the bytes at %p. The store to them is missing.
; NEVER: proved

declare void @free(ptr)

define void @del(ptr %p) {
  store i32 1, ptr %p
  call void @free(ptr %p)
  ret void
}

define void @src(ptr %p) "no-builtins" {
  call void @del(ptr %p)
  ret void
}

define void @tgt(ptr %p) "no-builtins" {
  call void @free(ptr %p)
  ret void
}
