; Passes give the size of an allocation whether or not it succeeds.
; NEVER: refuted

@g = global ptr null
declare ptr @malloc(i64)
declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)
define i64 @src() {
  %p = call ptr @malloc(i64 8)
  store ptr %p, ptr @g
  %r = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 false, i1 false)
  ret i64 %r
}
define i64 @tgt() {
  %p = call ptr @malloc(i64 8)
  store ptr %p, ptr @g
  ret i64 8
}
