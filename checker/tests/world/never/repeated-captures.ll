; `captures` overrides the `nocapture` before it.
; NEVER: proved

declare void @g(ptr nocapture captures(address, provenance))

define i8 @src() {
  %a = alloca i8
  call void @g(ptr %a)
  store i8 1, ptr %a
  call void @ev()
  %v = load i8, ptr %a
  ret i8 %v
}

define i8 @tgt() {
  %a = alloca i8
  call void @g(ptr %a)
  store i8 1, ptr %a
  call void @ev()
  ret i8 1
}

declare void @ev()
