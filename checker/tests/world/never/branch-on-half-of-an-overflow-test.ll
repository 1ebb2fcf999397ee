; NEVER: proved
; If only the highest bit of %x is undef, it may be 64 or -64. Three times either overflows, so the
; source's branch is defined. The target's is not.

declare {i8, i1} @llvm.smul.with.overflow.i8(i8, i8)

define void @src(i8 %x) {
  %product = call {i8, i1} @llvm.smul.with.overflow.i8(i8 %x, i8 3)
  %overflows = extractvalue {i8, i1} %product, 1
  br i1 %overflows, label %done, label %done
done:
  ret void
}

define void @tgt(i8 %x) {
  %low = icmp slt i8 %x, -42
  br i1 %low, label %done, label %done
done:
  ret void
}
