; The call is undefined if the callee returns its argument.
; NEVER: proved

define ptr @src(ptr %p)  memory(none) nounwind willreturn {
  %r = call ptr @s(ptr captures(none) %p)
  ret ptr %r
}

define ptr @tgt(ptr %p) speculatable memory(none) nounwind willreturn {
  %r = call ptr @s(ptr captures(none) %p)
  ret ptr %r
}

declare ptr @s(ptr) speculatable memory(none) nounwind willreturn
