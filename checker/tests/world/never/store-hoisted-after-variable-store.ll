; @usep gives %a to a thread that reads byte 3, and @blk never returns. Only the target writes that byte, which is
; a race.
; NEVER: proved

declare void @usep(ptr)

declare void @blk() #0

define void @src(i64 noundef %i) {
  %a = alloca [4 x i8], align 1
  call void @usep(ptr %a)
  %j = and i64 %i, 1
  %v = getelementptr i8, ptr %a, i64 %j
  %f = getelementptr i8, ptr %a, i64 3
  store i8 1, ptr %v, align 1
  call void @blk()
  store i8 5, ptr %f, align 1
  ret void
}

define void @tgt(i64 noundef %i) {
  %a = alloca [4 x i8], align 1
  call void @usep(ptr %a)
  %j = and i64 %i, 1
  %v = getelementptr i8, ptr %a, i64 %j
  %f = getelementptr i8, ptr %a, i64 3
  store i8 1, ptr %v, align 1
  store i8 5, ptr %f, align 1
  call void @blk()
  ret void
}

attributes #0 = { nounwind memory(inaccessiblemem: readwrite) }
