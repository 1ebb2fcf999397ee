; Another definition of @h may call a function that never returns.
; NEVER: proved

define weak void @h() mustprogress memory(none) {
ret void
}

define void @src() mustprogress {
  call void @h()
  ret void
}

define void @tgt() mustprogress willreturn {
  call void @h()
  ret void
}
