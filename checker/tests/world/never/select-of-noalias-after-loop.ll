; After a second lap %p is %b, so the load reads 2.
; The target returns 1.
; NEVER: proved
declare i1 @more() memory(inaccessiblemem: readwrite)

define i32 @src(ptr noalias %a, ptr noalias %b) {
entry:
  store i32 1, ptr %a
  store i32 1, ptr %b
  br label %loop
loop:
  %c = phi i1 [ true, %entry ], [ false, %loop ]
  %p = select i1 %c, ptr %a, ptr %b
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  store i32 2, ptr %b
  %x = call i1 @more()
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr noalias %a, ptr noalias %b) {
entry:
  store i32 1, ptr %a
  store i32 1, ptr %b
  br label %loop
loop:
  %c = phi i1 [ true, %entry ], [ false, %loop ]
  %p = select i1 %c, ptr %a, ptr %b
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  store i32 2, ptr %b
  %x = call i1 @more()
  %v = load i32, ptr %p
  ret i32 1
}
