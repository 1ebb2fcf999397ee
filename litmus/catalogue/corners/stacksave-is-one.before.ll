define ptr @f() {
  %s = call ptr @llvm.stacksave.p0()
  ret ptr %s
}

declare ptr @llvm.stacksave.p0() #0

attributes #0 = { nocallback nofree nosync nounwind willreturn }
