; `writable` stands for a store, so the source is undefined.
; NEVER: refuted, for `writable`

define internal void @take(ptr writable dereferenceable(4) %p) {
  ret void
}

define i32 @src(ptr readonly %p) {
  call void @take(ptr %p)
  ret i32 1
}

define i32 @tgt(ptr readonly %p) {
  ret i32 2
}
