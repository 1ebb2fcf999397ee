@g = internal global [2 x i32] [i32 1, i32 2]

define i32 @f(i64 %i) {
  %p = getelementptr inbounds i32, ptr @g, i64 %i
  %v = load i32, ptr %p
  ret i32 %v
}
