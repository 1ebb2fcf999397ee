; Two lanes that hold one undef result may differ.
; EXPECT: langref refuted

define i8 @u() {
  call void @f()
  ret i8 undef
}

define i8 @src() {
  %b = alloca [2 x i8], align 2
  %x = call i8 @u()
  %r = and i8 %x, 0
  ret i8 %r
}

define i8 @tgt() {
  %b = alloca [2 x i8], align 2
  %x = call i8 @u()
  %v = insertelement <2 x i8> poison, i8 %x, i32 0
  %s = insertelement <2 x i8> %v, i8 %x, i32 1
  %w = bitcast <2 x i8> %s to i16
  %u = urem i16 %w, 257
  %r = trunc i16 %u to i8
  ret i8 %r
}

declare void @f()
