; A plain store publishes the local, so another thread can see the atomic store to it.
; EXPECT: langref refuted

define void @src() {
entry:
  %flag = alloca i32
  store ptr %flag, ptr @mailbox
  store atomic i32 1, ptr %flag seq_cst, align 4
  store i32 2, ptr %flag
  call void @wait()
  ret void
}

define void @tgt() {
entry:
  %flag = alloca i32
  store ptr %flag, ptr @mailbox
  store i32 2, ptr %flag
  call void @wait()
  ret void
}

@mailbox = global ptr null

declare void @wait()
