; The frames of all laps become one alloca without markers, so each starts with what the last one held.
; RUN: opt < %s -passes=coro-elide -S

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@child.resumers = private constant [3 x ptr] [ptr @child.resume, ptr @child.destroy, ptr @child.cleanup]

define void @f() {
entry:
  br label %loop
loop:
  %id = call token @llvm.coro.id(i32 16, ptr null, ptr @child, ptr @child.resumers)
  %needed = call i1 @llvm.coro.alloc(token %id)
  br i1 %needed, label %allocate, label %begin
allocate:
  %heap = call ptr @malloc(i64 24)
  br label %begin
begin:
  %memory = phi ptr [ null, %loop ], [ %heap, %allocate ]
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  store ptr @child.resume, ptr %handle
  %entry.destroy = select i1 %needed, ptr @child.destroy, ptr @child.cleanup
  %slot = getelementptr i8, ptr %handle, i64 8
  store ptr %entry.destroy, ptr %slot
  %local = getelementptr i8, ptr %handle, i64 16
  %seen = load i32, ptr %local
  call void @observe(i32 %seen)
  store i32 poison, ptr %local
  %destroy = call ptr @llvm.coro.subfn.addr(ptr %handle, i8 1)
  call fastcc void %destroy(ptr %handle)
  %more = call i1 @again()
  br i1 %more, label %loop, label %out
out:
  ret void
}

define ptr @child() {
  ret ptr null
}

define internal fastcc void @child.resume(ptr align 8 dereferenceable(24) %frame) {
  ret void
}

define internal fastcc void @child.destroy(ptr %frame) {
  call void @free(ptr %frame)
  ret void
}

define internal fastcc void @child.cleanup(ptr %frame) {
  ret void
}

declare void @observe(i32)
declare i1 @again()
declare ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i1 @llvm.coro.alloc(token)
declare ptr @llvm.coro.begin(token, ptr)
declare ptr @llvm.coro.subfn.addr(ptr, i8)
