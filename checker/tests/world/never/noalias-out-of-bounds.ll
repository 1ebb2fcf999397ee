; %p may lie just before its object, and then the target is undefined.
; NEVER: proved

define i8 @src(ptr noalias noundef %p) {
  %q = getelementptr i8, ptr %p, i64 1
  %v = load i8, ptr %q
  ret i8 %v
}

define i8 @tgt(ptr noalias noundef %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 1
  %v = load i8, ptr %q
  ret i8 %v
}
