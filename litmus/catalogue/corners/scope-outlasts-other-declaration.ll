; EXPECT: langref proved
; Declaring one scope leaves what another says of earlier accesses in force.
declare void @llvm.experimental.noalias.scope.decl(metadata)
declare void @e() memory(inaccessiblemem: readwrite) nounwind willreturn
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
!3 = distinct !{!3}
!4 = distinct !{!4, !3}
!5 = !{!4}

define i32 @src(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %v = load i32, ptr %p, !alias.scope !2
  call void @llvm.experimental.noalias.scope.decl(metadata !5)
  store i32 1, ptr %q, !noalias !2
  ret i32 %v
}

define i32 @tgt(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  call void @llvm.experimental.noalias.scope.decl(metadata !5)
  store i32 1, ptr %q, !noalias !2
  %v = load i32, ptr %p, !alias.scope !2
  ret i32 %v
}
