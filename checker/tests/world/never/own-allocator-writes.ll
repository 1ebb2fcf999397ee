; @al may write @g.
; NEVER: proved

@g = global i32 0
declare ptr @al(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="x"

define i32 @src() {
  store i32 0, ptr @g
  %p = call ptr @al(i64 1)
  %v = load i32, ptr @g
  call void @use(ptr %p)
  ret i32 %v
}

define i32 @tgt() {
  store i32 0, ptr @g
  %p = call ptr @al(i64 1)
  call void @use(ptr %p)
  ret i32 0
}

declare void @use(ptr)
