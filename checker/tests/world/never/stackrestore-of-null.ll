; The target restores the stack to null, which no stacksave gave, and then makes a call.
; NEVER: proved
; SOURCE: stackrestore-of-null.before.ll
; FUNCTION: f

declare void @ev()

define void @f() {
  call void @llvm.stackrestore.p0(ptr null)
  call void @ev()
  ret void
}

declare void @llvm.stackrestore.p0(ptr) #0

attributes #0 = { nocallback nofree nosync nounwind willreturn }
