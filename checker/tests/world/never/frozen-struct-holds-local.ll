; %p is %a, so the target returns 2 where the source returns 1.
; NEVER: proved
define i32 @src() {
  %a = alloca i32
  store i32 1, ptr %a
  %s = insertvalue { ptr, i32 } poison, ptr %a, 0
  %f = freeze { ptr, i32 } %s
  %p = extractvalue { ptr, i32 } %f, 0
  store i32 2, ptr %p
  store i32 1, ptr %a
  ret i32 1
}
define i32 @tgt() {
  %a = alloca i32
  store i32 1, ptr %a
  %s = insertvalue { ptr, i32 } poison, ptr %a, 0
  %f = freeze { ptr, i32 } %s
  %p = extractvalue { ptr, i32 } %f, 0
  store i32 2, ptr %p
  %r = load i32, ptr %a
  ret i32 %r
}
