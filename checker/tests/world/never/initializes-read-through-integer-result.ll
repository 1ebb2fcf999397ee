; The result of the call leads to the bytes, which are read before they are written.
; NEVER: proved

define i32 @src(ptr  %p) {
  %s = call i64 @wrap(ptr %p)
  %q = inttoptr i64 %s to ptr
  %v = load i32, ptr %q
  store i32 0, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr initializes((0, 4)) %p) {
  %s = call i64 @wrap(ptr %p)
  %q = inttoptr i64 %s to ptr
  %v = load i32, ptr %q
  store i32 0, ptr %p
  ret i32 %v
}

declare i64 @wrap(ptr) memory(none) nounwind willreturn
