; The variable behind the alias has become a constant, so the target always gives 1 where the source gives its current value.
; EXPECT: langref refuted
; SOURCE: alias-global-changed.before.ll
; FUNCTION: f
@g = constant i32 1
@a = alias i32, ptr @g
define i32 @f() {
  %v = load i32, ptr @a
  ret i32 %v
}
