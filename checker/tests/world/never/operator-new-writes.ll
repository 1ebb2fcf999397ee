; A replaced `operator new`, or its handler, may write @g.
; NEVER: proved

@g = global i32 0
declare ptr @_Znwm(i64)

define i32 @src() {
  store i32 0, ptr @g
  %p = call ptr @_Znwm(i64 1)
  %v = load i32, ptr @g
  call void @use(ptr %p)
  ret i32 %v
}

define i32 @tgt() {
  store i32 0, ptr @g
  %p = call ptr @_Znwm(i64 1)
  call void @use(ptr %p)
  ret i32 0
}

declare void @use(ptr)
