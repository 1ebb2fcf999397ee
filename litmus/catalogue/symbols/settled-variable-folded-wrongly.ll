; It holds its initial value.
; EXPECT: langref refuted
; SOURCE: settled-variable-folded-wrongly.before.ll

define i32 @f() {
  ret i32 4
}
