; The promise follows two entries of the frame. Here coro.promise is lowered as if it followed one.
; ILLUSTRATES: coro.frame
; EXPECT: langref refuted

define ptr @src(ptr noundef %hdl) {
entry:
  %promise = call ptr @llvm.coro.promise(ptr %hdl, i32 4, i1 false)
  ret ptr %promise
}

define ptr @tgt(ptr noundef %hdl) {
entry:
  %promise = getelementptr inbounds i8, ptr %hdl, i64 8
  ret ptr %promise
}

declare ptr @llvm.coro.promise(ptr, i32, i1)
