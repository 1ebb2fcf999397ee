; The target is from opt-22 -passes=simplifycfg. A pad may be entered for an exception that it does not list, so
; any unwinding of @ev may reach unreachable in the source.
; NEVER: refuted
; SOURCE: simplifycfg-unreachable-catch.before.ll
; FUNCTION: f

@A = external constant ptr

declare void @ev()

declare i32 @pers(...)

define void @f() personality ptr @pers {
k:
  call void @ev() #0
  ret void
}

attributes #0 = { nounwind }
