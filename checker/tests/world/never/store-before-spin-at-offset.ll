; @usep gives the object to a thread that reads it. Only the target writes it, which is a race.
; NEVER: proved
; SOURCE: store-before-spin-at-offset.before.ll
; FUNCTION: f

declare void @usep(ptr)

define void @f() {
  %z = alloca [4 x i8], align 1
  %a = getelementptr i8, ptr %z, i64 2
  call void @usep(ptr %a)
  store i8 1, ptr %a, align 1
  br label %l

l:
  br label %l
}
