; Two unordered loads may see the same write.
; EXPECT: langref proved

define i32 @src(ptr %p) {
  %a = load atomic i32, ptr %p unordered, align 4
  %b = load atomic i32, ptr %p unordered, align 4
  %r = sub i32 %a, %b
  ret i32 %r
}

define i32 @tgt(ptr %p) {
  ret i32 0
}
