; If %c holds, %p is %a, which @fill may have changed.
; The target drops the store that puts 1 back.
; NEVER: proved
declare void @fill(ptr captures(none)) memory(argmem: write)
declare void @g() memory(inaccessiblemem: readwrite)

define void @src(ptr noalias %a, ptr %b, i1 %c) {
entry:
  br i1 %c, label %l, label %r
l:
  store i32 1, ptr %a
  br label %m
r:
  store i32 1, ptr %b
  br label %m
m:
  %p = phi ptr [ %a, %l ], [ %b, %r ]
  call void @g()
  call void @fill(ptr %a)
  store i32 1, ptr %p
  ret void
}

define void @tgt(ptr noalias %a, ptr %b, i1 %c) {
entry:
  br i1 %c, label %l, label %r
l:
  store i32 1, ptr %a
  br label %m
r:
  store i32 1, ptr %b
  br label %m
m:
  %p = phi ptr [ %a, %l ], [ %b, %r ]
  call void @g()
  call void @fill(ptr %a)

  ret void
}
