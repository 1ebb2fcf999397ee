; A callee that allocates may give a new block at the address of a freed one.
; NEVER: proved

declare void @free(ptr)
declare ptr @geti() memory(inaccessiblemem: readwrite)

define i8 @src(ptr noundef %p) {
  store i8 1, ptr %p
  call void @free(ptr %p)
  %q = call noundef ptr @geti()
  %c = icmp eq ptr %p, %q
  br i1 %c, label %y, label %n
n:
  ret i8 0
y:
  store i8 5, ptr %q
  ret i8 0
}

define i8 @tgt(ptr noundef %p) {
  store i8 1, ptr %p
  call void @free(ptr %p)
  %q = call noundef ptr @geti()
  %c = icmp eq ptr %p, %q
  br i1 %c, label %y, label %n
n:
  ret i8 0
y:
  store i8 6, ptr %q
  ret i8 0
}
