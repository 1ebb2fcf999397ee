; @peek only reads its argument and captures nothing, so it may read the original.
; After Alive2 issue 1086, a false alarm.
; NEVER: refuted, for only reads a local

define i8 @src(ptr align 2 %from) {
  %twin = alloca i16, align 2
  call void @llvm.lifetime.start.p0(ptr %twin)
  call void @llvm.memcpy.p0.p0.i64(ptr %twin, ptr %from, i64 2, i1 false)
  %r = call i8 @peek(ptr %twin)
  call void @llvm.lifetime.end.p0(ptr %twin)
  ret i8 %r
}

define i8 @tgt(ptr align 2 %from) {
  %r = call i8 @peek(ptr %from)
  ret i8 %r
}

declare i8 @peek(ptr readonly captures(none)) memory(argmem: read)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
