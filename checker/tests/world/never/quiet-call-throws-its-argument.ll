; @th resumes with its argument as the exception. The source returns 1 and the target 2.
; NEVER: proved
; SOURCE: quiet-call-throws-its-argument.before.ll
; FUNCTION: f

declare i32 @pers(...)

declare void @th(ptr) #0

define i8 @f() personality ptr @pers {
  %b = alloca i8, align 1
  store i8 2, ptr %b, align 1
  invoke void @th(ptr %b)
          to label %k unwind label %l

k:
  ret i8 0

l:
  %e = landingpad { ptr, i32 }
          cleanup
  %x = extractvalue { ptr, i32 } %e, 0
  %v = load i8, ptr %x, align 1
  ret i8 %v
}

attributes #0 = { willreturn memory(none) }
