; An object has the same address in each of its lifetimes.
; ILLUSTRATES: life.address
; EXPECT: langref proved
; EXPECT: fresh-address refuted

define i1 @src() {
entry:
  ret i1 true
}

define i1 @tgt() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  %old = ptrtoint ptr %a to i64
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  %new = ptrtoint ptr %a to i64
  %same = icmp eq i64 %old, %new
  ret i1 %same
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
