; Inlined into a caller that catches B, the pad is entered for a B. The source passes 0 to @use and the target 1.
; NEVER: proved
; SOURCE: selector-assumed-to-match.before.ll
; FUNCTION: f

@A = external constant ptr

declare void @use(i8)

declare void @ev()

declare i32 @pers(...)

define void @f(ptr %p) personality ptr @pers {
  %a = alloca i8, align 1
  invoke void @ev()
          to label %k unwind label %l

k:
  ret void

l:
  %e = landingpad { ptr, i32 }
          catch ptr @A
  %x = extractvalue { ptr, i32 } %e, 0
  %s = extractvalue { ptr, i32 } %e, 1
  %t = call i32 @llvm.eh.typeid.for.p0(ptr @A)
  %c = icmp eq i32 %s, %t
  %z = zext i1 %c to i8
  call void @use(i8 1)
  ret void
}

declare i32 @llvm.eh.typeid.for.p0(ptr) #0

attributes #0 = { nounwind memory(none) }
