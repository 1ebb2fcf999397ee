; @usep gives the object to a thread that reads it. @blk waits for that thread. The target writes before the wait.
; NEVER: proved
; SOURCE: store-above-blocking-call-at-offset.before.ll
; FUNCTION: f

declare void @usep(ptr)

declare void @ev()

declare void @blk() #0

define void @f() {
  %z = alloca [4 x i8], align 1
  %a = getelementptr i8, ptr %z, i64 2
  call void @usep(ptr %a)
  store i8 1, ptr %a, align 1
  call void @blk()
  call void @ev()
  ret void
}

attributes #0 = { nounwind memory(inaccessiblemem: readwrite) }
