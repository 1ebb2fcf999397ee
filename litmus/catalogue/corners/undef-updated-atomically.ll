; The stored value and the operand may be different values of undef.
; EXPECT: langref refuted

define i8 @u() {
  call void @f()
  ret i8 undef
}

define i8 @src() {
  %a = alloca i8
  %x = call i8 @u()
  store i8 %x, ptr %a
  %old = atomicrmw xor ptr %a, i8 %x monotonic
  %r = load i8, ptr %a
  %z = and i8 %x, 0
  ret i8 %z
}

define i8 @tgt() {
  %a = alloca i8
  %x = call i8 @u()
  store i8 %x, ptr %a
  %old = atomicrmw xor ptr %a, i8 %x monotonic
  %r = load i8, ptr %a
  %z = and i8 %x, 0
  ret i8 %r
}

declare void @f()
