; What passes change beyond the function that they run on, and what has no name of its own.
target triple = "x86_64-unknown-linux-gnu"

%"odd \22 \\ name #1; @x" = type { i32, %inner }
%inner = type { i64, i64 }
$shared = comdat any

@0 = private unnamed_addr constant [4 x i8] c"#0;\00"
@1 = private unnamed_addr constant [7 x i8] c"hello\0A\00"
@loose = global [4 x i64] zeroinitializer, align 1
@once = internal global %"odd \22 \\ name #1; @x" zeroinitializer
@labels = internal constant [2 x ptr] [ptr blockaddress(@jumps, %5), ptr blockaddress(@jumps, %6)]
@lost = constant [1 x ptr] [ptr blockaddress(@loses_a_block, %dead)]
@outer = alias void (ptr), ptr @hidden

declare i32 @printf(ptr, ...)
declare void @use(ptr)

define internal void @hidden(ptr %p) {
  call void @use(ptr %p) "note"="#7 !8"
  ret void
}

define void @gains_a_declaration() {
  call i32 (ptr, ...) @printf(ptr @1)
  ret void
}

define i64 @aligns_a_variable(i64 %x) {
  store i64 %x, ptr @loose, align 1
  store i32 1, ptr @once
  ret i64 %x
}

define i32 @gains_a_table(i32 %x) {
  switch i32 %x, label %other [ i32 0, label %a
                                i32 1, label %b
                                i32 2, label %c
                                i32 3, label %d ]
a:
  br label %other
b:
  br label %other
c:
  br label %other
d:
  br label %other
other:
  %r = phi i32 [ 9, %0 ], [ 4, %a ], [ 71, %b ], [ 5, %c ], [ 23, %d ]
  ret i32 %r
}

define i32 @jumps(i64 %0) {
  %2 = add i64 %0, 0
  %3 = getelementptr ptr, ptr @labels, i64 %2
  %4 = load ptr, ptr %3
  indirectbr ptr %4, [label %5, label %6]
5:
  ret i32 1
6:
  call void @use(ptr null)
  ret i32 2
}

define void @loses_a_block() {
  ret void
dead:
  ret void
}

define internal i32 @promoted(ptr %p, i32 %unused) noinline {
  %v = load i32, ptr %p, !range !0
  call void @use(ptr null)
  ret i32 %v
}

define linkonce_odr void @shared(ptr noalias %to, ptr noalias %from) comdat {
  %v = load %inner, ptr %from
  store %inner %v, ptr %to
  ret void
}

define i32 @caller(ptr %p, ptr %q, ptr %callee) {
  call void @shared(ptr %p, ptr %q)
  call void %callee(ptr %p), !callees !1
  %r = call i32 @promoted(ptr %q, i32 3)
  ret i32 %r
}

!0 = !{i32 0, i32 8}
!1 = !{ptr @hidden, ptr @use}
