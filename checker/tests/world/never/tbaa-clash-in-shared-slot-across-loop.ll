; The tags keep the two stores apart. In the target they overlap, with only a loop between them.
; NEVER: proved

declare void @use(ptr)

define void @src(i32 noundef %n) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 1, ptr %a, !tbaa !2
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  store float 2.0, ptr %b, !tbaa !4
  call void @use(ptr %b)
  ret void
}

define void @tgt(i32 noundef %n) {
entry:
  %a = alloca i32
  store i32 1, ptr %a, !tbaa !2
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  store float 2.0, ptr %a, !tbaa !4
  call void @use(ptr %a)
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!1, !1, i64 0}
!3 = !{!"float", !0, i64 0}
!4 = !{!3, !3, i64 0}
