; Two unordered loads may see different writes, so one may not become two.
; NEVER: proved

define i32 @src(ptr %p) {
  %a = load atomic i32, ptr %p unordered, align 4, !noundef !{}
  %b = load atomic i32, ptr %p unordered, align 4, !noundef !{}
  %r = sub i32 %a, %a
  ret i32 %r
}

define i32 @tgt(ptr %p) {
  %a = load atomic i32, ptr %p unordered, align 4, !noundef !{}
  %b = load atomic i32, ptr %p unordered, align 4, !noundef !{}
  %r = sub i32 %a, %b
  ret i32 %r
}
