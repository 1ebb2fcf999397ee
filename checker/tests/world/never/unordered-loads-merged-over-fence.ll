; The fence may make another thread's write visible.
; NEVER: proved

define i32 @src(ptr %p) {
  %a = load atomic i32, ptr %p unordered, align 4, !noundef !{}
  fence acquire
  %b = load atomic i32, ptr %p unordered, align 4, !noundef !{}
  ret i32 %b
}

define i32 @tgt(ptr %p) {
  %a = load atomic i32, ptr %p unordered, align 4, !noundef !{}
  fence acquire
  ret i32 %a
}
