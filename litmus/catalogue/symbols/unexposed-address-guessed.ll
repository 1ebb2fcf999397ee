; The comparison tells the callee the address, but gives it no right to the local.
; EXPECT: langref proved

declare void @poke(ptr)

define i8 @src(ptr noundef %k) {
  %a = alloca i8
  store i8 1, ptr %a
  %c = icmp eq ptr %a, %k
  br i1 %c, label %t, label %x
t:
  call void @poke(ptr %k)
  br label %x
x:
  %v = load i8, ptr %a
  ret i8 %v
}

define i8 @tgt(ptr noundef %k) {
  %a = alloca i8
  store i8 1, ptr %a
  %c = icmp eq ptr %a, %k
  br i1 %c, label %t, label %x
t:
  call void @poke(ptr %k)
  br label %x
x:
  ret i8 1
}
