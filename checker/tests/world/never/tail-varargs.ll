; @vf may read the variadic arguments through %ap, which a tail call may not do.
; NEVER: proved

declare void @vf(ptr)

define void @src(ptr %ap, ...) {
  call void @llvm.va_start.p0(ptr %ap)
  call void @vf(ptr %ap)
  ret void
}

define void @tgt(ptr %ap, ...) {
  call void @llvm.va_start.p0(ptr %ap)
  tail call void @vf(ptr %ap)
  ret void
}
