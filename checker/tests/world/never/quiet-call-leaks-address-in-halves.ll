; @id returns the low or the high half of ptrtoint %b. The source returns 1 and the target 2.
; NEVER: proved
; SOURCE: quiet-call-leaks-address-in-halves.before.ll
; FUNCTION: f

declare i32 @id(ptr, i1) #0

define i8 @f() {
  %b = alloca i8, align 1
  store i8 2, ptr %b, align 1
  %q = call i32 @id(ptr %b, i1 false)
  %r = call i32 @id(ptr %b, i1 true)
  %x = zext i32 %q to i64
  %y = zext i32 %r to i64
  %z = shl i64 %y, 32
  %i = or i64 %x, %z
  %p = inttoptr i64 %i to ptr
  %v = load i8, ptr %p, align 1
  ret i8 %v
}

attributes #0 = { nounwind willreturn memory(none) }
