; @wrapper promises to touch no memory, so @id touches none here.
; NEVER: refuted

declare i32 @id() nounwind

define i32 @wrapper() readnone nounwind willreturn {
  %r = call i32 @id()
  ret i32 %r
}

define void @src() {
  call i32 @wrapper()
  ret void
}

define void @tgt() {
  ret void
}
