; The store is based on %p, so the `readonly` that the target adds makes it undefined.
; NEVER: proved

define i64 @toint(ptr %p) #0 {
  %i = ptrtoint ptr %p to i64
  ret i64 %i
}

define void @src(ptr %p) {
  %i = call i64 @toint(ptr %p)
  %q = inttoptr i64 %i to ptr
  store i8 1, ptr %q, align 1
  ret void
}

define void @tgt(ptr readonly %p) {
  %i = call i64 @toint(ptr %p)
  %q = inttoptr i64 %i to ptr
  store i8 1, ptr %q, align 1
  ret void
}

attributes #0 = { nounwind willreturn memory(none) }
