define i8 @g(ptr %p) null_pointer_is_valid {
  %v = load i8, ptr %p
  ret i8 %v
}

define i8 @f(ptr %p) null_pointer_is_valid {
  %v = call i8 @g(ptr %p)
  ret i8 %v
}
