; @g has no undefined behaviour, so it never gives poison.
; NEVER: refuted, for `speculatable`

declare noundef i32 @g(i32) speculatable memory(none) nounwind willreturn

define i32 @src(i1 noundef %c, i32 noundef %x) {
  br i1 %c, label %t, label %e
t:
  %v = call i32 @g(i32 %x)
  ret i32 %v
e:
  ret i32 zeroinitializer
}

define i32 @tgt(i1 noundef %c, i32 noundef %x) {
  %v = call i32 @g(i32 %x)
  %r = select i1 %c, i32 %v, i32 zeroinitializer
  ret i32 %r
}
