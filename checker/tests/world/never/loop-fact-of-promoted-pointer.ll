; After a lap through %set, *%p is %q, which may be null. The target always returns false.
; NEVER: proved
declare i1 @more() memory(inaccessiblemem: readwrite) nounwind
declare void @change()
define i1 @src(ptr %p, ptr %q) {
entry:
  %v0 = load ptr, ptr %p, !nonnull !{}, !noundef !{}
  br label %head
head:
  %c = call i1 @more()
  br i1 %c, label %body, label %exit
body:
  %d = call i1 @more()
  br i1 %d, label %reload, label %set
reload:
  call void @change()
  %v1 = load ptr, ptr %p, !nonnull !{}, !noundef !{}
  br label %head
set:
  %s = call i1 @more()
  store ptr %q, ptr %p
  br label %head
exit:
  %r = load ptr, ptr %p
  %z = icmp eq ptr %r, null
  ret i1 %z
}
define i1 @tgt(ptr %p, ptr %q) {
entry:
  %v0 = load ptr, ptr %p, !nonnull !{}, !noundef !{}
  br label %head
head:
  %v = phi ptr [ %v0, %entry ], [ %v1, %reload ], [ %q, %set ]
  %c = call i1 @more()
  br i1 %c, label %body, label %exit
body:
  %d = call i1 @more()
  br i1 %d, label %reload, label %set
reload:
  call void @change()
  %v1 = load ptr, ptr %p, !nonnull !{}, !noundef !{}
  br label %head
set:
  %s = call i1 @more()
  store ptr %q, ptr %p
  br label %head
exit:
  ret i1 false
}
