; A store is dropped before an `initializes` call, which can read it through another argument.
; NEVER: proved

define void @src() {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  call void @init(ptr %a, ptr %a)
  ret void
}

define void @tgt() {
entry:
  %a = alloca i32
  call void @init(ptr %a, ptr %a)
  ret void
}

declare void @init(ptr initializes((0, 4)), ptr)
