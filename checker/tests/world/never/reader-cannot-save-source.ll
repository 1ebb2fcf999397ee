; The callee only reads, so the source divides by zero.
; NEVER: refuted

declare void @init(ptr readonly) nounwind willreturn

define i32 @src() {
  %p = alloca i32
  store i32 0, ptr %p
  call void @init(ptr %p)
  %v = load i32, ptr %p
  %r = udiv i32 7, %v
  ret i32 %r
}

define i32 @tgt() {
  unreachable
}
