; The table hands out its address.
; EXPECT: langref refuted

@g = internal global i32 3
@table = constant ptr @g

define i32 @src() {
  %v = load i32, ptr @g
  ret i32 %v
}

define i32 @tgt() {
  ret i32 3
}
