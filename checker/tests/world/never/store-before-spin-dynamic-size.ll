; With %n = 2, @usep gives %a to a thread that reads byte 1. Only the target writes that byte, which is a race.
; NEVER: proved

declare void @usep(ptr)

declare noalias ptr @malloc(i64)

define void @src(i64 noundef %n) {
  %a = call ptr @malloc(i64 %n)
  call void @usep(ptr %a)
  store i8 1, ptr %a, align 1
  %f = getelementptr i8, ptr %a, i64 1
  br label %l

l:
  br label %l
}

define void @tgt(i64 noundef %n) {
  %a = call ptr @malloc(i64 %n)
  call void @usep(ptr %a)
  store i8 1, ptr %a, align 1
  %f = getelementptr i8, ptr %a, i64 1
  %c = icmp ugt i64 %n, 1
  %q = select i1 %c, ptr %f, ptr %a
  store i8 5, ptr %q, align 1
  br label %l

l:
  br label %l
}
