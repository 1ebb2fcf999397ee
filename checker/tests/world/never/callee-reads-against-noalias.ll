; %p may be @v, which the source of @k leaves alone for a false %c. The target loads it, against the noalias of @f.
; NEVER: proved
; SOURCE: callee-reads-against-noalias.before.ll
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
define i32 @f(ptr noalias %p) {
  store i32 1, ptr %p
  %r = call i32 @k(i1 false)
  ret i32 %r
}
