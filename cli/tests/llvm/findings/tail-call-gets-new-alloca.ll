; The memory of coro.alloca.alloc becomes an alloca, and the call that reads it stays `tail`.
; RUN: opt -passes='cgscc(coro-split)' %s

define ptr @f(ptr %buffer, i32 %n) presplitcoroutine {
  %id = call token @llvm.coro.id.retcon.once(i32 8, i32 8, ptr %buffer, ptr @prototype, ptr @allocate, ptr @deallocate)
  %self = call ptr @llvm.coro.begin(token %id, ptr null)
  %block = call token @llvm.coro.alloca.alloc.i32(i32 4, i32 4)
  %bytes = call ptr @llvm.coro.alloca.get(token %block)
  store i32 %n, ptr %bytes, align 4
  tail call void @show_at(ptr %bytes)
  call void @llvm.coro.alloca.free(token %block)
  br label %wait
wait:
  %quit = call i1 (...) @llvm.coro.suspend.retcon.i1()
  call void @llvm.coro.end(ptr %self, i1 false, token none)
  unreachable
}

declare void @prototype(ptr, i1)
declare ptr @allocate(i64)
declare void @deallocate(ptr)
declare void @show_at(ptr)

; From LLVM's `coro-retcon-alloca-opaque-ptr.ll`.
