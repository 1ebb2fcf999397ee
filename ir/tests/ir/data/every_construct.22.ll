; Every instruction, constant and attribute form, as LLVM 22 reads it.
source_filename = "every \22construct\22.c"
target datalayout = "e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
module asm "nop"

%pair = type { i32, ptr }
%"packed<T>" = type <{ i8, i32 }>
%0 = type { %pair, [2 x %"packed<T>"], {} }
%hidden = type opaque
%word = type i64

$shared = comdat any
$"odd name" = comdat largest

@0 = private unnamed_addr constant [5 x i8] c"a\00\FF\\\22", align 1
@"größe" = internal thread_local(initialexec) global %word -1, section ".tdata", align 8
@"\01raw\FF" = weak_odr hidden local_unnamed_addr global %"packed<T>" <{ i8 255, i32 u0xFF }>, comdat($"odd name")
@"5" = common dso_local global %0 zeroinitializer
@far = external addrspace(270) externally_initialized global %hidden, !note !1 #2
@maybe = extern_weak thread_local global i8
@ints = global { i128, i200, i200, i1, i8 } { i128 340282366920938463463374607431768211455, i200 -2, i200 1234567890123456789012345678901234567890123, i1 true, i8 s0x5 }
@floats = global { half, half, half, bfloat, float, float, float, double, double } { half 1.5, half 0xH7C01, half 0x3E70000000000000, bfloat -2.0, float 0x3FB99999A0000000, float 0x7FF4000000000000, float 0x36A0000000000000, double 0.1, double -0.0 }
@long = global { x86_fp80, fp128, ppc_fp128 } { x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000003FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000000 }
@lanes = global [2 x <2 x i8>] [<2 x i8> splat (i8 7), <2 x i8> <i8 undef, i8 poison>]
@exprs = global { i64, ptr, ptr, ptr } { i64 sub nsw (i64 ptrtoint (ptr @0 to i64), i64 ptrtoint (ptr @ints to i64)), ptr getelementptr inbounds nuw inrange(-1, 2) (i8, ptr @0, i64 1), ptr addrspacecast (ptr addrspace(270) @far to ptr), ptr blockaddress(@control, %again) }
@others = global [2 x ptr] [ptr dso_local_equivalent @sink, ptr no_cfi @sink]

@same = alias i8, ptr @0
@inner = internal alias i8, getelementptr (i8, ptr @0, i64 2)
@chosen = ifunc void (), ptr @resolver

declare void @sink(...)
declare i32 @personality(...)
declare !note !1 noalias noundef align 16 dereferenceable_or_null(8) ptr @make(i64 range(i64 -1, 9) %size) allocsize(0) memory(read, argmem: none, errnomem: write)
declare cc 10 void @passing(ptr sret(%pair) writable dead_on_unwind initializes((0, 4), (8, 12)), ptr byval(%pair) align(8), ptr captures(address, ret: address, provenance), ptr captures(ret: read_provenance) dead_on_return, ptr nocapture readonly "key"="value", i200 range(i200 0, 5), float nofpclass(nan inf))
declare void @llvm.assume(i1)
declare target("spirv.Event") @event()

define internal ptr @resolver() unnamed_addr #0 section ".text.r" comdat($shared) align 16 gc "shadow-stack" prefix i32 1 {
  ret ptr null
}

define i32 @numbers(i32, i32 %b, float %f, <2 x i32> %v, <vscale x 2 x i32> %s) {
  %2 = add nuw nsw i32 %0, %b
  sdiv exact i32 %2, 3
  %or = or disjoint i32 %3, 1
  %less = icmp samesign ult i32 %or, 7
  %narrow = trunc nuw i32 %or to i8
  %wide = zext nneg i8 %narrow to i32
  %sum = fadd nnan ninf float %f, 1.0
  %minus = fneg fast float %sum
  %double = fpext contract float %minus to double
  %ordered = fcmp nsz ord double %double, 0.0
  %pick = select i1 %less, i32 %wide, i32 poison
  %frozen = freeze i32 %pick
  %with = insertelement <2 x i32> %v, i32 %frozen, i64 0
  %mixed = shufflevector <2 x i32> %with, <2 x i32> undef, <3 x i32> <i32 0, i32 poison, i32 3>
  %lane = extractelement <3 x i32> %mixed, i32 2
  %each = icmp eq <vscale x 2 x i32> %s, zeroinitializer
  %bits = bitcast <2 x i32> %v to i64
  %built = insertvalue %0 poison, i32 %lane, 0, 0
  %back = extractvalue %0 %built, 0, 0, !note !1
  ret i32 %back
}

define void @memory(ptr %p, i32 %n, <2 x i64> %offsets, ...) {
entry:
  %slot = alloca %pair, i32 %n, align 16, addrspace(270), !note !1
  %field = getelementptr nusw nuw %pair, ptr %p, i32 %n, i32 1
  %spread = getelementptr %pair, ptr %p, <2 x i64> %offsets, i32 1
  %address = ptrtoaddr ptr %field to i64
  %x = load atomic volatile i32, ptr %p syncscope("singlethread") acquire, align 4, !range !2
  store volatile i32 %x, ptr %field
  store atomic i32 %x, ptr %field release, align 4
  fence seq_cst
  %old = cmpxchg weak volatile ptr %p, i32 0, i32 %x acq_rel monotonic, align 4
  %ok = extractvalue { i32, i1 } %old, 1
  %was = atomicrmw volatile umax ptr %p, i32 1 monotonic
  %next = va_arg ptr %p, i32
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8), "cold"() ]
  notail call void (...) @sink(i32 signext %was) #1
  %r = tail call i32 asm sideeffect "mov $1, $0", "=r,r"(i32 %next)
  musttail call void (ptr, i32, <2 x i64>, ...) @memory(ptr %p, i32 %n, <2 x i64> %offsets, ...)
  ret void
}

define i32 @control(i32 %n, ptr %target) personality ptr @personality {
"the entry":
  switch i32 %n, label %again [ i32 0, label %join
                                i32 -1, label %join ]
again:
  indirectbr ptr %target, [label %again, label %jump]
jump:
  callbr void asm "", "!i"() to label %try [label %again]
try:
  %got = invoke fastcc i32 %target() to label %join unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
join:
  %result = phi i32 [ 1, %"the entry" ], [ 1, %"the entry" ], [ %got, %try ]
  ret i32 %result
dead:
  %self = add i32 %self, 1
  br i1 false, label %dead, label %end, !llvm.loop !3
end:
  unreachable
}

define void @funclets() personality ptr @personality {
entry:
  invoke void (...) @sink() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  call void (...) @sink() [ "funclet"(token %catch) ]
  catchret from %catch to label %done
cleanup:
  %clean = cleanuppad within none []
  cleanupret from %clean unwind to caller
done:
  ret void
}

attributes #0 = { nounwind alignstack=16 uwtable(sync) "target-cpu"="x86-64" "flag" }
attributes #1 = { cold }
attributes #2 = { "bss-section"=".b" }

!named\20list = !{!1, !3}
!1 = !{!"text\0A", null, !{}, ptr @0}
!2 = !{i32 0, i32 9}
!3 = distinct !{!3}
