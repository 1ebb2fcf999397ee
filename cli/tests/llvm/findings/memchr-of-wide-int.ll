; RUN: opt -passes=instcombine -S %s

@letters = constant [8 x i8] c"klmnopqr"

declare ptr @memchr(ptr, i32, i64)

define i1 @f(i32 %c) {
  %found = call ptr @memchr(ptr @letters, i32 %c, i64 8)
  %is_letter = icmp ne ptr %found, null
  ret i1 %is_letter
}

; From LLVM 19's `InstCombine/memchr-7.ll`.
