; The copy keeps poison to its own byte. A load and a store of i32 spread it to all four.
; RUN: opt < %s -passes=instcombine -S

define void @f(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 4, i1 false)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; From `loop_scopes` and `union_switch` of the corpus.
