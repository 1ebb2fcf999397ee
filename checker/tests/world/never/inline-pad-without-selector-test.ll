; The target is from opt-22 -passes=inline. The pad of @a may be entered for an exception that is not an A, so the
; source may call @use too.
; NEVER: refuted
; SOURCE: inline-pad-without-selector-test.before.ll
; FUNCTION: f

@A = external constant ptr

declare void @use(i8)

declare void @ev()

declare i32 @pers(...)

define void @f() personality ptr @pers {
  invoke void @ev()
          to label %k.i unwind label %l.i

k.i:
  br label %a.exit

l.i:
  %e.i = landingpad { ptr, i32 }
          cleanup
          catch ptr @A
  invoke void @use(i8 1)
          to label %.noexc unwind label %l

.noexc:
  br label %a.exit

a.exit:
  br label %k

k:
  ret void

l:
  %e = landingpad { ptr, i32 }
          cleanup
  resume { ptr, i32 } %e
}
