; SROA forwards %x past the second start, which would have erased its poison.
; RUN: opt < %s -passes=sroa -S

define i32 @f(i32 %x) {
  %local = alloca i32
  call void @llvm.lifetime.start.p0(ptr %local)
  store i32 %x, ptr %local
  call void @llvm.lifetime.start.p0(ptr %local)
  %seen = load i32, ptr %local
  ret i32 %seen
}

declare void @llvm.lifetime.start.p0(ptr)
