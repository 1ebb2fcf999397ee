; The source ends the program if the copy is too long.
; NEVER: proved

define void @src(ptr %p, ptr %q, i64 %n) {
  %r = call ptr @__memcpy_chk(ptr %p, ptr %q, i64 %n, i64 8)
  ret void
}

define void @tgt(ptr %p, ptr %q, i64 %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 false)
  ret void
}

declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
