; A constant that is only declared does not change in a call.
; EXPECT: langref proved

define i32 @src() {
entry:
  %u = load i32, ptr @c
  call void @f()
  %v = load i32, ptr @c
  ret i32 %v
}

define i32 @tgt() {
entry:
  %u = load i32, ptr @c
  call void @f()
  ret i32 %u
}

@c = external constant i32

declare void @f()
