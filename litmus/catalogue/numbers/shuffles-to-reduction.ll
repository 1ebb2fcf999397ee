; The sum of the lanes does not hang on their order.
; EXPECT: langref proved

define i32 @src(<4 x i32> %a) {
  %s = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 2, i32 3, i32 poison, i32 poison>
  %t = add <4 x i32> %a, %s
  %x = extractelement <4 x i32> %t, i32 0
  %y = extractelement <4 x i32> %t, i32 1
  %r = add i32 %x, %y
  ret i32 %r
}

define i32 @tgt(<4 x i32> %a) {
  %r = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %a)
  ret i32 %r
}

declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)
