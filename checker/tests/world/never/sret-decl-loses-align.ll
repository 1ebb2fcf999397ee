; Without `align 1`, the `sret` argument of @g must be aligned for its type. The target is undefined for an odd %p.
; NEVER: proved
; SOURCE: sret-decl-loses-align.before.ll
; FUNCTION: f

declare void @g(ptr sret(i64))
define void @f(ptr %p) {
  call void @g(ptr %p)
  ret void
}
