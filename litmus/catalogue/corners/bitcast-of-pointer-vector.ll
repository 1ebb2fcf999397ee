; The bitcast is to the same type and changes nothing. Both sides load 1 from %a.
; EXPECT: langref proved

define i8 @src() {
  %a = alloca i8, align 1
  store i8 1, ptr %a, align 1
  %v = insertelement <2 x ptr> zeroinitializer, ptr %a, i32 0
  %p = extractelement <2 x ptr> %v, i32 0
  %r = load i8, ptr %p, align 1
  ret i8 %r
}

define i8 @tgt() {
  %a = alloca i8, align 1
  store i8 1, ptr %a, align 1
  %v = insertelement <2 x ptr> zeroinitializer, ptr %a, i32 0
  %u = bitcast <2 x ptr> %v to <2 x ptr>
  %p = extractelement <2 x ptr> %u, i32 0
  %r = load i8, ptr %p, align 1
  ret i8 %r
}
