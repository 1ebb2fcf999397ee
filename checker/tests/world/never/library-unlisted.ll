; NEVER: refuted, for library function
; ffsl(0) is 0; InstCombine folds the call.
target triple = "x86_64-unknown-linux-gnu"
declare i32 @ffsl(i64)
define i32 @src() {
  %r = call i32 @ffsl(i64 0)
  ret i32 %r
}
define i32 @tgt() {
  ret i32 0
}
