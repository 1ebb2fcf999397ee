; If %c holds, %p is %a, which the last call may write.
; The target returns what was stored before that call.
; NEVER: proved
declare void @fill(ptr captures(none)) memory(argmem: write)

define i32 @src(i1 %c, i1 %d) {
entry:
  %a = alloca i32
  %b = alloca i32
  call void @fill(ptr %a)
  call void @fill(ptr %b)
  br i1 %c, label %l, label %r
l:
  store i32 1, ptr %a
  br label %m
r:
  store i32 1, ptr %b
  br label %m
m:
  %p = phi ptr [ %a, %l ], [ %b, %r ]
  br i1 %d, label %read, label %out
read:
  call void @fill(ptr %a)
  %v = load i32, ptr %p
  ret i32 %v
out:
  ret i32 0
}

define i32 @tgt(i1 %c, i1 %d) {
entry:
  %a = alloca i32
  %b = alloca i32
  call void @fill(ptr %a)
  call void @fill(ptr %b)
  br i1 %c, label %l, label %r
l:
  store i32 1, ptr %a
  br label %m
r:
  store i32 1, ptr %b
  br label %m
m:
  %p = phi ptr [ %a, %l ], [ %b, %r ]
  br i1 %d, label %read, label %out
read:
  call void @fill(ptr %a)
  %v = load i32, ptr %p
  ret i32 1
out:
  ret i32 0
}
