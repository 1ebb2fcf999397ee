; The source picks the NaN that the target picked before the loop.
; EXPECT: langref proved

define float @src(float noundef %a, i32 noundef %n) {
e:
  br label %l
l:
  %i = phi i32 [0, %e], [%j, %l]
  %s = phi float [0.0, %e], [%t, %l]
  %h = fdiv float %a, 2.0
  %o = fmul float %s, 1.0
  %t = fadd float %o, %h
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %l, label %x
x:
  ret float %t
}

define float @tgt(float noundef %a, i32 noundef %n) {
e:
  %h = fmul float %a, 0.5
  br label %l
l:
  %i = phi i32 [0, %e], [%j, %l]
  %s = phi float [0.0, %e], [%t, %l]
  %t = fadd float %h, %s
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %l, label %x
x:
  ret float %t
}
