@A = external constant ptr

declare void @ev()

declare i32 @pers(...)

define void @f() personality ptr @pers {
  invoke void @ev()
          to label %k unwind label %l

k:
  ret void

l:
  %e = landingpad { ptr, i32 }
          catch ptr @A
  unreachable
}
