; With p = q and c false the source is defined, and the target reads what it writes through p.
; NEVER: proved, for `noalias`

define i8 @src(ptr noalias %p, ptr dereferenceable(1) %q, i1 noundef %c) {
entry:
  store i8 1, ptr %p
  br i1 %c, label %yes, label %no
yes:
  %v = load i8, ptr %q
  ret i8 %v
no:
  ret i8 0
}

define i8 @tgt(ptr noalias %p, ptr dereferenceable(1) %q, i1 noundef %c) {
entry:
  store i8 1, ptr %p
  %v = load i8, ptr %q
  br i1 %c, label %yes, label %no
yes:
  ret i8 %v
no:
  ret i8 0
}
