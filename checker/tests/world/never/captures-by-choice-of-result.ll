; The result shows the lowest bit of the address.
; NEVER: proved, for `captures`

@t = constant [2 x i8] c"ab"
define ptr @g(ptr %p) memory(none) nounwind willreturn {
  %i = ptrtoint ptr %p to i64
  %b = and i64 %i, 1
  %q = getelementptr i8, ptr @t, i64 %b
  ret ptr %q
}

define i8 @src(ptr %p) {
  %q = call ptr @g(ptr %p)
  %v = load i8, ptr %q
  ret i8 %v
}

define i8 @tgt(ptr captures(none) %p) {
  %q = call ptr @g(ptr %p)
  %v = load i8, ptr %q
  ret i8 %v
}
