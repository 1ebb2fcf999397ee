; The source spins, which is defined; the target spins in a function that must return.
; NEVER: proved, for `willreturn`

define void @src(i1 noundef %c) {
  call void @wait(i1 false)
  br label %l
l:
  br i1 %c, label %l, label %e
e:
  ret void
}

define void @tgt(i1 noundef %c) {
  call void @wait(i1 %c)
  ret void
}

define void @wait(i1 %c) willreturn {
  br label %l
l:
  br i1 %c, label %l, label %e
e:
  ret void
}
