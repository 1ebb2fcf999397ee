; The store publishes what the caller has written elsewhere, yet @f is said to touch only *%flag.
; RUN: opt < %s -passes=function-attrs -S

define void @f(ptr %flag) {
  store atomic i32 1, ptr %flag release, align 4
  ret void
}
