; The target may write only through %p, and has @g write through a pointer that is not based on it.
; NEVER: proved

declare void @g(ptr) memory(argmem: write)

define void @src(ptr noundef %p, i64 noundef %i) memory(argmem: write) {
  %q = inttoptr i64 %i to ptr
  %same = icmp eq ptr %p, %q
  br i1 %same, label %yes, label %no
yes:
  call void @g(ptr %p)
  ret void
no:
  ret void
}

define void @tgt(ptr noundef %p, i64 noundef %i) memory(argmem: write) {
  %q = inttoptr i64 %i to ptr
  %same = icmp eq ptr %p, %q
  br i1 %same, label %yes, label %no
yes:
  call void @g(ptr %q)
  ret void
no:
  ret void
}
