; EXPECT: langref proved
; By induction, it only reads and does not unwind.

define void @src(ptr %p) {
entry:
  %next = load ptr, ptr %p
  %last = icmp eq ptr %next, null
  br i1 %last, label %done, label %more
more:
  call void @src(ptr %next)
  br label %done
done:
  ret void
}

define void @tgt(ptr %p) nounwind nofree nosync memory(read) {
entry:
  %next = load ptr, ptr %p
  %last = icmp eq ptr %next, null
  br i1 %last, label %done, label %more
more:
  call void @tgt(ptr %next)
  br label %done
done:
  ret void
}
