; The inner call is `memory(none)`, and the target's @f reads @g.
; NEVER: proved
; SOURCE: recursive-subject-reads.before.ll
; FUNCTION: f

@g = global i32 0
define void @f(i1 noundef %c) {
  %v = load i32, ptr @g
  br i1 %c, label %a, label %b
a:
  call void @f(i1 false) memory(none)
  br label %b
b:
  ret void
}
