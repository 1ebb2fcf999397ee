; The lifetimes overlap, but the uses do not and nobody sees the addresses. The start of %b must not
; count as wiping the slot that still holds %a.
; EXPECT: langref proved
; EXPECT: undef-store proved

target triple = "x86_64-unknown-linux-gnu"

define i32 @f(i64 noundef %i, i32 noundef %x) {
entry:
  %a = alloca [8 x i32]
  %b = alloca [8 x i32]
  %index = and i64 %i, 7
  call void @llvm.lifetime.start.p0(ptr %a)
  %p = getelementptr i32, ptr %a, i64 %index
  store i32 %x, ptr %p
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @pause()
  %v = load i32, ptr %p
  call void @llvm.lifetime.end.p0(ptr %a)
  br label %second
second:
  call void @pause()
  %q = getelementptr i32, ptr %b, i64 %index
  store i32 1, ptr %q
  call void @pause()
  %w = load i32, ptr %q
  call void @llvm.lifetime.end.p0(ptr %b)
  %sum = add i32 %v, %w
  ret i32 %sum
}

declare void @pause()
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
