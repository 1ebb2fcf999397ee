; The address of the frame is stored with an alignment of 8, in a buffer that the id gives one of 4.
; RUN: opt -passes='cgscc(coro-split)' %s

define ptr @f(ptr %buffer, i64 %a, i64 %b) presplitcoroutine {
  %id = call token @llvm.coro.id.retcon.once(i32 8, i32 4, ptr %buffer, ptr @prototype, ptr @allocate, ptr @deallocate)
  %self = call ptr @llvm.coro.begin(token %id, ptr null)
  %quit = call i1 (...) @llvm.coro.suspend.retcon.i1()
  call void @show(i64 %a, i64 %b)
  call void @llvm.coro.end(ptr %self, i1 false, token none)
  unreachable
}

declare void @prototype(ptr, i1)
declare ptr @allocate(i64)
declare void @deallocate(ptr)
declare void @show(i64, i64)

; From LLVM's `coro-retcon.ll`, `coro-retcon-opaque-ptr.ll` and `coro-retcon-resume-values` tests,
; whose alignment of 4 with 64-bit pointers looks like an oversight.
