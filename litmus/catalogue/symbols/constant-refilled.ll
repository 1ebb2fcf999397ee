; Other modules read the constant too, so nothing makes up for the change.
; EXPECT: langref refuted
; SOURCE: constant-refilled.before.ll
; FUNCTION: f

@g = constant i32 2

define i32 @f() {
  %v = load i32, ptr @g
  ret i32 %v
}
