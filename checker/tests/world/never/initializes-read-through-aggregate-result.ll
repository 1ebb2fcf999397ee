; The result of the call leads to the bytes, which are read before they are written.
; NEVER: proved

define i32 @src(ptr  %p) {
  %s = call {ptr} @wrap(ptr %p)
  %q = extractvalue {ptr} %s, 0
  %v = load i32, ptr %q
  store i32 0, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr initializes((0, 4)) %p) {
  %s = call {ptr} @wrap(ptr %p)
  %q = extractvalue {ptr} %s, 0
  %v = load i32, ptr %q
  store i32 0, ptr %p
  ret i32 %v
}

declare {ptr} @wrap(ptr) memory(none) nounwind willreturn
