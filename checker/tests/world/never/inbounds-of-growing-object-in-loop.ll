; An object that can grow is in bounds beyond the bytes that it has.
; NEVER: proved

define void @src(ptr %p) {
e:
  br label %l
l:
  %a = load i32, ptr %p
  %e2 = getelementptr inbounds i8, ptr %p, i64 16
  call void @n(ptr noundef %e2)
  %c = call i1 @cond()
  br i1 %c, label %l, label %o
o:
  ret void
}

define void @tgt(ptr %p) {
e:
  br label %l
l:
  %a = load i32, ptr %p
  %e2 = getelementptr inbounds i8, ptr %p, i64 16
  call void @n(ptr noundef %e2)
  %q = getelementptr i8, ptr %p, i64 8
  %b = load i32, ptr %q
  %c = call i1 @cond()
  br i1 %c, label %l, label %o
o:
  ret void
}

declare void @n(ptr) memory(none)
declare noundef i1 @cond()
