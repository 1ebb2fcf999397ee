; A replaced `operator delete` may read @g.
; NEVER: proved

@g = global i32 0

define void @src(ptr %p) {
  store i32 1, ptr @g
  call void @_ZdlPv(ptr %p) builtin
  store i32 2, ptr @g
  ret void
}

define void @tgt(ptr %p) {
  call void @_ZdlPv(ptr %p) builtin
  store i32 2, ptr @g
  ret void
}

declare void @_ZdlPv(ptr) nobuiltin nounwind
