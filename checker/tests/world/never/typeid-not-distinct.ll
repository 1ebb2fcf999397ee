; The pad catches only @g and @h, so the selector is one of two different ids. The counterexample gives both types
; the id 0.
; NEVER: refuted

@g = global i8 0
@h = global i8 0

declare void @ev()

declare i32 @pers(...)

define i8 @src() personality ptr @pers {
  invoke void @ev()
          to label %o unwind label %l

o:
  ret i8 0

l:
  %e = landingpad { ptr, i32 }
          catch ptr @g
          catch ptr @h
  %s = extractvalue { ptr, i32 } %e, 1
  %t = call i32 @llvm.eh.typeid.for.p0(ptr @g)
  %c = icmp eq i32 %s, %t
  %r = select i1 %c, i8 1, i8 2
  ret i8 %r
}

define i8 @tgt() personality ptr @pers {
  invoke void @ev()
          to label %o unwind label %l

o:
  ret i8 0

l:
  %e = landingpad { ptr, i32 }
          catch ptr @g
          catch ptr @h
  %s = extractvalue { ptr, i32 } %e, 1
  %t = call i32 @llvm.eh.typeid.for.p0(ptr @h)
  %c = icmp eq i32 %s, %t
  %r = select i1 %c, i8 2, i8 1
  ret i8 %r
}

declare i32 @llvm.eh.typeid.for.p0(ptr) #0

attributes #0 = { nounwind memory(none) }
