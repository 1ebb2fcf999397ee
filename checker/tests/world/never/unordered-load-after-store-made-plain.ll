; A plain load that races gives undef, even after the thread's own store.
; NEVER: proved

define i32 @src(ptr %p, i32 %v) {
  store atomic i32 %v, ptr %p unordered, align 4
  %a = load atomic i32, ptr %p unordered, align 4
  ret i32 %a
}

define i32 @tgt(ptr %p, i32 %v) {
  store atomic i32 %v, ptr %p unordered, align 4
  %a = load i32, ptr %p, align 4
  ret i32 %a
}
