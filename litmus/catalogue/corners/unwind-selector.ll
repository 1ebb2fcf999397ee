; A landing pad loses a clause, which changes the selector.
; EXPECT: langref refuted

@k = global i32 0

define i32 @src() personality ptr @pers {
entry:
  invoke void @f() to label %ok unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr @k catch ptr null
  %s = extractvalue { ptr, i32 } %e, 1
  %t = call i32 @llvm.eh.typeid.for.p0(ptr @k)
  %c = icmp eq i32 %s, %t
  %z = zext i1 %c to i32
  ret i32 %z
ok:
  ret i32 2
}

define i32 @tgt() personality ptr @pers {
entry:
  invoke void @f() to label %ok unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  %s = extractvalue { ptr, i32 } %e, 1
  %t = call i32 @llvm.eh.typeid.for.p0(ptr @k)
  %c = icmp eq i32 %s, %t
  %z = zext i1 %c to i32
  ret i32 %z
ok:
  ret i32 2
}

declare i32 @llvm.eh.typeid.for.p0(ptr)

declare void @f()
declare i32 @pers(...)
