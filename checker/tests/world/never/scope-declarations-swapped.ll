; In the target the scope spans both iterations, whose accesses overlap.
; NEVER: proved, for scopes

declare void @llvm.experimental.noalias.scope.decl(metadata)
declare void @e() memory(inaccessiblemem: readwrite) nounwind willreturn
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
!3 = distinct !{!3}
!4 = distinct !{!4, !3}
!5 = !{!4}

define void @src(ptr %p) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !5)
  br label %l
l:
  %i = phi i64 [0, %entry], [%j, %l]
  %j = add i64 %i, 1
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %a = getelementptr i32, ptr %p, i64 %i
  %b = getelementptr i32, ptr %p, i64 %j
  %v = load i32, ptr %a, !alias.scope !2
  store i32 %v, ptr %b, !noalias !2
  %c = icmp eq i64 %j, 2
  br i1 %c, label %x, label %l
x:
  ret void
}

define void @tgt(ptr %p) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  br label %l
l:
  %i = phi i64 [0, %entry], [%j, %l]
  %j = add i64 %i, 1
  call void @llvm.experimental.noalias.scope.decl(metadata !5)
  %a = getelementptr i32, ptr %p, i64 %i
  %b = getelementptr i32, ptr %p, i64 %j
  %v = load i32, ptr %a, !alias.scope !2
  store i32 %v, ptr %b, !noalias !2
  %c = icmp eq i64 %j, 2
  br i1 %c, label %x, label %l
x:
  ret void
}
