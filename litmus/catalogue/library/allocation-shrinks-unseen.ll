; Only the first four bytes are ever used.
; EXPECT: langref proved

define i32 @src(i32 %v) {
  %p = call ptr @malloc(i64 16)
  %c = icmp eq ptr %p, null
  br i1 %c, label %n, label %y
n:
  call void @other()
  ret i32 0
y:
  store i32 %v, ptr %p
  call void @other()
  %r = load i32, ptr %p
  call void @free(ptr %p)
  ret i32 %r
}

define i32 @tgt(i32 %v) {
  %p = call ptr @malloc(i64 4)
  %c = icmp eq ptr %p, null
  br i1 %c, label %n, label %y
n:
  call void @other()
  ret i32 0
y:
  store i32 %v, ptr %p
  call void @other()
  %r = load i32, ptr %p
  call void @free(ptr %p)
  ret i32 %r
}

declare ptr @malloc(i64)
declare void @free(ptr)
declare void @other()
