; An unordered store of poison may be dropped, as InstCombine does.
; NEVER: refuted

define void @src(ptr %p)  {
  store atomic i32 poison, ptr %p unordered, align 4
  ret void
}
define void @tgt(ptr %p)  {
  ret void
}
