@A = external constant ptr

declare void @use(i8)

declare void @ev()

declare i32 @pers(...)

define internal void @a() personality ptr @pers {
  invoke void @ev()
          to label %k unwind label %l

k:
  ret void

l:
  %e = landingpad { ptr, i32 }
          catch ptr @A
  call void @use(i8 1)
  ret void
}

define void @f() personality ptr @pers {
  invoke void @a()
          to label %k unwind label %l

k:
  ret void

l:
  %e = landingpad { ptr, i32 }
          cleanup
  resume { ptr, i32 } %e
}
