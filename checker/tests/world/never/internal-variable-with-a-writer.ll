; The callee may call back into @set.
; NEVER: proved

@g = internal global i32 3

define void @set() {
  store i32 4, ptr @g
  ret void
}

define i32 @src() {
  %v = load i32, ptr @g
  ret i32 %v
}

define i32 @tgt() {
  ret i32 3
}
