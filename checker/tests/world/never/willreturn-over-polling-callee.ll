; An atomic load is progress, so @h may poll for ever.
; NEVER: proved

define void @h(ptr %p) mustprogress memory(read) {
e:
br label %l
l:
%v = load atomic i8, ptr %p monotonic, align 1
%c = icmp eq i8 %v, 0
br i1 %c, label %l, label %x
x:
ret void
}

define void @src(ptr %p) mustprogress {
  call void @h(ptr %p)
  ret void
}

define void @tgt(ptr %p) mustprogress willreturn {
  call void @h(ptr %p)
  ret void
}
