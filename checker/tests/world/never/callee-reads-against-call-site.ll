; The call in @f promises not to touch memory. The source of @k keeps that for a false %c, but the target loads @v.
; NEVER: proved
; SOURCE: callee-reads-against-call-site.before.ll
; FUNCTION: f

@v = global i32 0
define i32 @k(i1 noundef %c) {
  %x = load i32, ptr @v
  br i1 %c, label %a, label %b
a:
  ret i32 %x
b:
  ret i32 0
}
define i32 @f() {
  %r = call i32 @k(i1 false) memory(none)
  ret i32 %r
}
