; A module-wide swap keeps passes from making this merge, although it is legal.
; EXPECT: langref proved
; EXPECT: thread-blind proved

define void @src() {
entry:
  %first = call i32 @thread_id() coro_readnone
  call void @observe(i32 %first)
  %second = call i32 @thread_id() coro_readnone
  call void @observe(i32 %second)
  ret void
}

define void @tgt() {
entry:
  %first = call i32 @thread_id() coro_readnone
  call void @observe(i32 %first)
  call void @observe(i32 %first)
  ret void
}

declare void @observe(i32)
declare noundef i32 @thread_id() nounwind willreturn
