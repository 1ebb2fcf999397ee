; calloc's memory is zeroed; the target declares it uninitialised, so loads of it fold to undef.
; NEVER: proved, for `allockind`
; SOURCE: allockind-added.before.ll
declare ptr @calloc(i64, i64) allockind("alloc,uninitialized")
define i8 @f() {
  %p = call ptr @calloc(i64 1, i64 1)
  %v = load i8, ptr %p
  ret i8 %v
}
