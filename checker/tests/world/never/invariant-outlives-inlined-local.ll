; Each call of @k has a new %a. The target has one for all laps, and stores to it after it has become invariant.
; NEVER: proved

declare ptr @llvm.invariant.start.p0(i64, ptr)
declare void @llvm.invariant.end.p0(ptr, i64, ptr)
declare void @usep(ptr)
define void @k(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  %t = call ptr @llvm.invariant.start.p0(i64 4, ptr %a)
  call void @usep(ptr %a)
  ret void
}
declare noundef i1 @more()
declare i32 @next()

define void @src() {
entry:
  br label %loop
loop:
  %x = call i32 @next()
  call void @k(i32 %x)
  %c = call i1 @more()
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @tgt() {
entry:
  %a = alloca i32
  br label %loop
loop:
  %x = call i32 @next()
  store i32 %x, ptr %a
  %t = call ptr @llvm.invariant.start.p0(i64 4, ptr %a)
  call void @usep(ptr %a)
  %c = call i1 @more()
  br i1 %c, label %loop, label %done
done:
  ret void
}
