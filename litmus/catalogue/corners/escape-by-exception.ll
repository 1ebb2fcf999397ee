; The exception is a pointer to an escaped local, so a store through it changes that local.
; EXPECT: langref refuted

define i32 @src() personality ptr @pers {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  invoke void @use(ptr %a) to label %ok unwind label %pad
ok:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  %q = extractvalue { ptr, i32 } %e, 0
  %v = load i32, ptr %a
  store i32 9, ptr %q
  %w = load i32, ptr %a
  ret i32 %w
}

define i32 @tgt() personality ptr @pers {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  invoke void @use(ptr %a) to label %ok unwind label %pad
ok:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  %q = extractvalue { ptr, i32 } %e, 0
  %v = load i32, ptr %a
  store i32 9, ptr %q
  ret i32 %v
}

declare void @use(ptr)
declare i32 @pers(...)
