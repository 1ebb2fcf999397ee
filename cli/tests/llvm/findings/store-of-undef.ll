; The store is deleted, so poison that was at %field stays where the source has undef.
; RUN: opt < %s -passes=instcombine -S

define void @f(ptr %field) {
  store i8 undef, ptr %field
  ret void
}

; From the constructor of Asio's `pipe_read_op`.
