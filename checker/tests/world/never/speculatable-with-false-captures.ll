; The function is undefined if it returns its argument.
; NEVER: proved

define ptr @src(ptr captures(none) %p, i1 %c)  memory(none) nounwind willreturn {
  %r = select i1 %c, ptr %p, ptr null
  ret ptr %r
}

define ptr @tgt(ptr captures(none) %p, i1 %c) speculatable memory(none) nounwind willreturn {
  %r = select i1 %c, ptr %p, ptr null
  ret ptr %r
}
