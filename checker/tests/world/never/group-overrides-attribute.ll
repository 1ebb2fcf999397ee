; A group overrides what is spelled out, wherever it stands.
; NEVER: proved

declare void @g() #0 memory(none)
attributes #0 = { memory(readwrite) nounwind willreturn }

define void @src() {
  call void @g()
  ret void
}

define void @tgt() {
  ret void
}
