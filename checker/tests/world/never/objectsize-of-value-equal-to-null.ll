; Of a pointer that only equals null, the size may be unknown.
; NEVER: proved

define i64 @src(ptr noundef %p) {
  %c = icmp eq ptr %p, null
  br i1 %c, label %a, label %b
a:
  %r = call i64 @llvm.objectsize.i64.p0(ptr null, i1 false, i1 false, i1 false)
  ret i64 %r
b:
  ret i64 0
}

define i64 @tgt(ptr noundef %p) {
  %c = icmp eq ptr %p, null
  br i1 %c, label %a, label %b
a:
  %r = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 false, i1 false)
  ret i64 %r
b:
  ret i64 0
}
