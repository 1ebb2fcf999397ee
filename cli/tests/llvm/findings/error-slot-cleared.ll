; The split takes a swifterror parameter to hold null when the coroutine is called.
; RUN: opt -passes='cgscc(coro-split)' %s

define ptr @f(ptr %buffer, ptr swifterror %error) presplitcoroutine {
  %id = call token @llvm.coro.id.retcon.once(i32 8, i32 8, ptr %buffer, ptr @prototype, ptr @allocate, ptr @deallocate)
  %self = call ptr @llvm.coro.begin(token %id, ptr null)
  %first = load ptr, ptr %error, align 8
  call void @log(ptr %first)
  %given = call { i1, ptr } (...) @llvm.coro.suspend.retcon.sl_i1p0s()
  call void @llvm.coro.end(ptr %self, i1 false, token none)
  unreachable
}

declare void @prototype(ptr, i1, ptr swifterror)
declare ptr @allocate(i64)
declare void @deallocate(ptr)
declare void @log(ptr)

; From LLVM's `coro-swifterror.ll`.
