; The function unwinds without calling anything.
; NEVER: proved, for `dead_on_unwind`

declare i32 @pers(...)

define void @src(ptr %p, {ptr, i32} noundef %e) personality ptr @pers {
  store i32 1, ptr %p
  resume {ptr, i32} %e
}

define void @tgt(ptr dead_on_unwind %p, {ptr, i32} noundef %e) personality ptr @pers {
  store i32 1, ptr %p
  resume {ptr, i32} %e
}
