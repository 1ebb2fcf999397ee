; A bundle of an assume settles the comparison.
; ILLUSTRATES: promise.assumption
; EXPECT: langref proved

define i1 @src(ptr %p) {
entry:
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %p) ]
  %null = icmp eq ptr %p, null
  ret i1 %null
}

define i1 @tgt(ptr %p) {
entry:
  ret i1 false
}

declare void @llvm.assume(i1)
