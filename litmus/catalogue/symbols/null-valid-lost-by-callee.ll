; The callee may no longer load from null.
; EXPECT: langref refuted
; FUNCTION: f
; SOURCE: null-valid-lost-by-callee.before.ll

define i8 @g(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}

define i8 @f(ptr %p) null_pointer_is_valid {
  %v = call i8 @g(ptr %p)
  ret i8 %v
}
