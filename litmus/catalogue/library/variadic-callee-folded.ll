; The callee reads the arguments that it is passed.
; EXPECT: langref proved

define i32 @src(i32 %x) {
  %r = call i32 (i32, ...) @sum(i32 2, i32 %x, i32 4)
  ret i32 %r
}

define i32 @tgt(i32 %x) {
  %r = add i32 %x, 4
  ret i32 %r
}

define internal i32 @sum(i32 %n, ...) {
entry:
  %list = alloca [24 x i8]
  call void @llvm.va_start.p0(ptr %list)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %v = va_arg ptr %list, i32
  %t = add i32 %s, %v
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  call void @llvm.va_end.p0(ptr %list)
  ret i32 %t
}
declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)
