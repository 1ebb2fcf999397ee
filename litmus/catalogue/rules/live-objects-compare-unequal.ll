; Two objects that are alive together have different addresses.
; ILLUSTRATES: memory.disjoint
; EXPECT: langref proved

define i1 @src() {
entry:
  ret i1 false
}

define i1 @tgt() {
entry:
  %a = alloca i32
  %b = alloca i32
  %same = icmp eq ptr %a, %b
  ret i1 %same
}
