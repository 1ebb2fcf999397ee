@A = external constant ptr
@Bt = external constant ptr

declare void @ev()

declare i32 @pers(...)

declare void @use32(i32)

define void @f(ptr %p) personality ptr @pers {
  %a = alloca i8, align 1
  invoke void @ev()
          to label %k unwind label %l

k:
  ret void

l:
  %e = landingpad { ptr, i32 }
          filter [1 x ptr] [ptr @A]
          filter [1 x ptr] [ptr @Bt]
  %x = extractvalue { ptr, i32 } %e, 0
  %s = extractvalue { ptr, i32 } %e, 1
  call void @use32(i32 %s)
  ret void
}
