; NEVER: refuted, for `writable`
; writable and dereferenceable let a store be introduced; the counterexample makes *p constant.
define void @src(ptr noalias writable dereferenceable(1) %p, i1 noundef %c) {
e:
  br i1 %c, label %a, label %b
a:
  store i8 1, ptr %p
  br label %b
b:
  ret void
}
define void @tgt(ptr noalias writable dereferenceable(1) %p, i1 noundef %c) {
  %o = load i8, ptr %p
  %v = select i1 %c, i8 1, i8 %o
  store i8 %v, ptr %p
  ret void
}
