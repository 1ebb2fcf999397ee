; The return writes undef through a pointer that may lead nowhere.
; NEVER: proved

define void @src(ptr initializes((0, 4)) %p)  nounwind willreturn {
  ret void
}

define void @tgt(ptr initializes((0, 4)) %p) speculatable nounwind willreturn {
  ret void
}
