; NEVER: proved
; The definition of a declared global may be larger (here, a flexible array member); the source reads it and the target does not.
@t = external global { i32, [0 x i32] }
define i32 @src(i1 noundef %c) {
e:
  br i1 %c, label %a, label %b
a:
  %p = getelementptr { i32, [0 x i32] }, ptr @t, i64 0, i32 1, i64 1
  %v = load i32, ptr %p
  ret i32 %v
b:
  ret i32 0
}
define i32 @tgt(i1 noundef %c) {
  ret i32 0
}
