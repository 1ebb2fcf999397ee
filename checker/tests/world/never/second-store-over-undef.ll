; If %p is %q and %c is true, the source returns 5 and the target 7.
; NEVER: proved
declare void @tick() memory(none) nounwind willreturn
define i32 @src(ptr %p, ptr %q, i1 %c) {
entry:
  store i32 5, ptr %p
  %x = load i32, ptr %q
  store i32 undef, ptr %p
  br i1 %c, label %more, label %done
more:
  call void @tick()
  ret i32 %x
done:
  ret i32 0
}
define i32 @tgt(ptr %p, ptr %q, i1 %c) {
entry:
  store i32 5, ptr %p
  %x = load i32, ptr %q
  br i1 %c, label %more, label %done
more:
  store i32 7, ptr %p
  call void @tick()
  %y = load i32, ptr %q
  ret i32 %y
done:
  ret i32 0
}
