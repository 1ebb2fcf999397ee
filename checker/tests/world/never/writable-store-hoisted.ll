; The write to %out moves above a call that may not return. %out is writable, so that is safe.
; After llvm-project pull request 71542.
; NEVER: refuted, for `writable`

define void @src(ptr noalias writable dereferenceable(4) align 4 %out) {
  %tmp = alloca i32
  call void @llvm.lifetime.start.p0(ptr %tmp)
  store i32 3, ptr %tmp
  call void @pause() nounwind memory(inaccessiblemem: readwrite)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %tmp, i64 4, i1 false)
  call void @llvm.lifetime.end.p0(ptr %tmp)
  ret void
}

define void @tgt(ptr noalias writable dereferenceable(4) align 4 %out) {
  store i32 3, ptr %out
  call void @pause() nounwind memory(inaccessiblemem: readwrite)
  ret void
}

declare void @pause()
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
