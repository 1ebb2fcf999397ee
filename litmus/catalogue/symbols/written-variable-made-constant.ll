; The store is now to a constant.
; EXPECT: langref refuted
; SOURCE: written-variable-made-constant.before.ll
; FUNCTION: f

@g = constant i32 1

define void @f() {
  store i32 1, ptr @g
  ret void
}
