; @rd is `freeze (load %p)`. The source returns 0; the target may return any value.
; NEVER: proved

declare noundef i8 @rd(ptr) #0

define i8 @src() {
  %p = alloca i8, align 1
  %a = call i8 @rd(ptr %p)
  ret i8 0
}

define i8 @tgt() {
  %p = alloca i8, align 1
  %a = call i8 @rd(ptr %p)
  %b = call i8 @rd(ptr %p)
  %r = sub i8 %a, %b
  ret i8 %r
}

attributes #0 = { nounwind willreturn memory(argmem: read) }
