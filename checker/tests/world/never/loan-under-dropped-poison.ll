; The source overwrites %p. The target leaves it in @P, though it promises not to capture it.
; NEVER: proved

@P = global ptr null
declare i32 @pure(i32) nounwind willreturn memory(none)

define void @src(ptr captures(none) %p) {
entry:
  store ptr %p, ptr @P
  %x = call i32 @pure(i32 1)
  store ptr poison, ptr @P
  ret void
}

define void @tgt(ptr captures(none) %p) {
entry:
  store ptr %p, ptr @P
  %x = call i32 @pure(i32 1)
  ret void
}
