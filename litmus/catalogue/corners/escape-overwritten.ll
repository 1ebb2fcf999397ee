; An address that is overwritten before the next event has not escaped.
; EXPECT: langref proved

@gp = global ptr null

define void @src() {
entry:
  %a = alloca i32
  store ptr %a, ptr @gp
  store ptr null, ptr @gp
  store i32 1, ptr %a
  call void @f()
  ret void
}

define void @tgt() {
entry:
  %a = alloca i32
  store ptr %a, ptr @gp
  store ptr null, ptr @gp
  call void @f()
  ret void
}

declare void @f()
