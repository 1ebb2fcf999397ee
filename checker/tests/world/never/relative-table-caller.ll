; @k is also called through the table, with 8. The target of @k returns 7 whatever it is given.
; NEVER: proved
; SOURCE: relative-table-caller.before.ll
; FUNCTION: f

@t = constant i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @k to i64), i64 ptrtoint (ptr @t to i64)) to i32)
define internal i32 @k(i32 %x) {
  ret i32 7
}
declare ptr @llvm.load.relative.i32(ptr, i32)
define i32 @f() {
  %r = call i32 @k(i32 7)
  %p = call ptr @llvm.load.relative.i32(ptr @t, i32 0)
  %s = call i32 %p(i32 8)
  ret i32 %s
}
