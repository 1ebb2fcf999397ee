; stacksave gives an opaque pointer, such as the stack pointer. The target returns address 1.
; EXPECT: langref refuted
; SOURCE: stacksave-is-one.before.ll
; FUNCTION: f

define ptr @f() {
  %s = call ptr @llvm.stacksave.p0()
  ret ptr inttoptr (i64 1 to ptr)
}

declare ptr @llvm.stacksave.p0() #0

attributes #0 = { nocallback nofree nosync nounwind willreturn }
