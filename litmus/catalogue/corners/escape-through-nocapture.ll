; A local escapes through the bytes of an argument that is not captured.
; EXPECT: langref refuted

define void @src() {
entry:
  %a = alloca i32
  %s = alloca ptr
  store ptr %a, ptr %s
  call void @nocap(ptr %s)
  store i32 1, ptr %a
  call void @f()
  ret void
}

define void @tgt() {
entry:
  %a = alloca i32
  %s = alloca ptr
  store ptr %a, ptr %s
  call void @nocap(ptr %s)
  store i32 2, ptr %a
  call void @f()
  ret void
}

declare void @f()
declare void @nocap(ptr captures(none))
