; The source returns 5 or 7.
; The target returns poison or undef.
; NEVER: proved
declare i1 @more()
declare void @llvm.assume(i1)

define i32 @src(i1 %yes, i1 %no) {
entry:
  br i1 %yes, label %next, label %out
next:
  br i1 %no, label %out, label %loop
loop:
  %c = phi i1 [ %yes, %next ], [ %no, %loop ]
  %u = phi i32 [ poison, %next ], [ undef, %loop ]
  %s = select i1 %c, i32 5, i32 7
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %s
out:
  ret i32 0
}

define i32 @tgt(i1 %yes, i1 %no) {
entry:
  br i1 %yes, label %next, label %out
next:
  br i1 %no, label %out, label %loop
loop:
  %c = phi i1 [ %yes, %next ], [ %no, %loop ]
  %u = phi i32 [ poison, %next ], [ undef, %loop ]
  %s = phi i32 [ 5, %next ], [ 7, %loop ]
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %u
out:
  ret i32 0
}
