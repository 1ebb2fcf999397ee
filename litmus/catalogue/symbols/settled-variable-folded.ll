; Nothing can write it, so it holds its initial value.
; EXPECT: langref proved
; SOURCE: settled-variable-folded.before.ll

define i32 @f() {
  ret i32 3
}
