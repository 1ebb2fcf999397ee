; NEVER: proved, for `convergent`
; A convergent call may not be made control-dependent on more values.
declare i32 @ballot(i32) convergent nounwind willreturn memory(none)
define i32 @src(i1 noundef %c, i32 %x) convergent {
e:
  %v = call i32 @ballot(i32 %x)
  br i1 %c, label %a, label %b
a:
  ret i32 %v
b:
  ret i32 0
}
define i32 @tgt(i1 noundef %c, i32 %x) convergent {
e:
  br i1 %c, label %a, label %b
a:
  %v = call i32 @ballot(i32 %x)
  ret i32 %v
b:
  ret i32 0
}
