; @id returns ptrtoint %b as two lanes. The source returns 1 and the target 2.
; NEVER: proved
; SOURCE: quiet-call-leaks-address-in-vector.before.ll
; FUNCTION: f

declare <2 x i32> @id(ptr) #0

define i8 @f() {
  %b = alloca i8, align 1
  store i8 2, ptr %b, align 1
  %q = call <2 x i32> @id(ptr %b)
  %i = bitcast <2 x i32> %q to i64
  %r = inttoptr i64 %i to ptr
  %v = load i8, ptr %r, align 1
  ret i8 %v
}

attributes #0 = { nounwind willreturn memory(none) }
