; The stackrestore ends %vla, an alloca of its caller, so it may not be marked tail.
; After llvm-project pull request 101352 (the first step: TailCallElim).
; NEVER: proved, for `tail`

define void @src(ptr noalias %out, i64 range(i64 4, 64) noundef %n) {
  %keep = alloca i32
  %mark = call ptr @llvm.stacksave.p0()
  %vla = alloca i8, i64 %n, align 4
  call void @fill(ptr captures(none) %vla)
  call void @llvm.memcpy.p0.p0.i64(ptr %keep, ptr %vla, i64 4, i1 false)
  call void @llvm.stackrestore.p0(ptr %mark)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %keep, i64 4, i1 false)
  ret void
}

define void @tgt(ptr noalias %out, i64 range(i64 4, 64) noundef %n) {
  %keep = alloca i32
  %mark = call ptr @llvm.stacksave.p0()
  %vla = alloca i8, i64 %n, align 4
  call void @fill(ptr captures(none) %vla)
  call void @llvm.memcpy.p0.p0.i64(ptr %keep, ptr %vla, i64 4, i1 false)
  tail call void @llvm.stackrestore.p0(ptr %mark)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %keep, i64 4, i1 false)
  ret void
}

declare void @fill(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)
