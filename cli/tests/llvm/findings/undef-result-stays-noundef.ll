; IPSCCP makes @one return undef, and leaves its result `noundef`.
; RUN: opt < %s -passes=ipsccp -S

define internal noundef i64 @one() {
  ret i64 1
}

define void @f() {
  %result = call i64 @one()
  call void @observe(i64 %result)
  ret void
}

declare void @observe(i64)

; From `thread_local_hop.14` of the corpus.
