; @ev is defined elsewhere with `prefix i32 123`, as in the LangRef's "Prefix Data". The source returns 123 and the
; target 0.
; NEVER: proved

declare void @ev()

define i32 @src() {
  %a = getelementptr inbounds i32, ptr @ev, i32 -1
  %v = load i32, ptr %a, align 4
  ret i32 %v
}

define i32 @tgt() {
  ret i32 0
}
