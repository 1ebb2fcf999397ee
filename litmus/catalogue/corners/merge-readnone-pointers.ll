; Two `memory(none)` calls that give a pointer are merged across the escape of a local.
; EXPECT: langref proved

define void @src() {
entry:
  %a = alloca i32
  %x = call ptr @errno()
  store i32 0, ptr %x
  call void @use(ptr %a)
  %y = call ptr @errno()
  store i32 0, ptr %y
  ret void
}

define void @tgt() {
entry:
  %a = alloca i32
  %x = call ptr @errno()
  store i32 0, ptr %x
  call void @use(ptr %a)
  store i32 0, ptr %x
  ret void
}

declare ptr @errno() nounwind willreturn memory(none)

declare void @use(ptr)
