; What CoroCleanup and then EarlyCSE would do to a split function: coro_readnone becomes readnone
; again, and two calls merge.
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
  %first = call i32 @thread_id() memory(none)
  call void @observe(i32 %first)
  call void @observe(i32 %first)
  ret void
}

declare void @observe(i32)
declare noundef i32 @thread_id() nounwind willreturn
