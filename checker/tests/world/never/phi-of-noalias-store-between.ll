; If %c holds, %p is %a, so the load reads the 2 that was stored after the join.
; The target returns the 1 from before it.
; NEVER: proved
define i32 @src(ptr noalias %a, ptr noalias %b, i1 %c, i1 %d, i1 %e) {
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
  br i1 %d, label %write, label %out
write:
  store i32 2, ptr %a
  br i1 %e, label %read, label %out
read:
  %v = load i32, ptr %p
  ret i32 %v
out:
  ret i32 0
}

define i32 @tgt(ptr noalias %a, ptr noalias %b, i1 %c, i1 %d, i1 %e) {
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
  br i1 %d, label %write, label %out
write:
  store i32 2, ptr %a
  br i1 %e, label %read, label %out
read:
  %v = load i32, ptr %p
  ret i32 1
out:
  ret i32 0
}
