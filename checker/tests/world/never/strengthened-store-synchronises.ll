; Another thread may write @g once it has seen the release store.
; NEVER: proved

define i32 @src(ptr %p) {
  store i32 1, ptr @g
  store atomic i32 1, ptr @h unordered, align 4
  ret i32 1
}

define i32 @tgt(ptr %p) {
  store i32 1, ptr @g
  store atomic i32 1, ptr @h release, align 4
  %v = load i32, ptr @g
  ret i32 %v
}

@g = global i32 0
@h = global i32 0
