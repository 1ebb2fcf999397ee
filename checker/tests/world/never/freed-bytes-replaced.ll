; A new block at the address of a freed one has bytes of its own.
; NEVER: proved

declare void @free(ptr)
declare ptr @getam() memory(argmem: readwrite, inaccessiblemem: readwrite) nounwind willreturn

define i8 @src(ptr noundef %p) {
  store i8 1, ptr %p
  call void @free(ptr %p)
  %q = call noundef ptr @getam()
  %c = icmp eq ptr %p, %q
  br i1 %c, label %y, label %n
n:
  ret i8 0
y:
  %v = load i8, ptr %q
  ret i8 1
}

define i8 @tgt(ptr noundef %p) {
  store i8 1, ptr %p
  call void @free(ptr %p)
  %q = call noundef ptr @getam()
  %c = icmp eq ptr %p, %q
  br i1 %c, label %y, label %n
n:
  ret i8 0
y:
  %v = load i8, ptr %q
  ret i8 %v
}
