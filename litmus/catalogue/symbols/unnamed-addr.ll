; The two equal unnamed_addr constants may be merged, and then the target returns true.
; EXPECT: langref refuted
@a = private unnamed_addr constant [3 x i8] c"hi\00"
@b = private unnamed_addr constant [3 x i8] c"hi\00"
define i1 @src() {
  ret i1 false
}
define i1 @tgt() {
  %r = icmp eq ptr @a, @b
  ret i1 %r
}
