; The callee is operator new under its MSVC name, and allocsize gives the size of its result.
; InstCombine adds dereferenceable to every such frame allocation. Met while trying llvm-project issue 143235.
; NEVER: refuted, for `allocsize`

target triple = "x86_64-pc-windows-msvc"

define ptr @src() {
  %p = call noalias noundef nonnull ptr @"??2@YAPEAX_K@Z"(i64 16) allocsize(0)
  ret ptr %p
}

define ptr @tgt() {
  %p = call noalias noundef nonnull dereferenceable(16) ptr @"??2@YAPEAX_K@Z"(i64 16) allocsize(0)
  ret ptr %p
}

declare ptr @"??2@YAPEAX_K@Z"(i64) allocsize(0)
