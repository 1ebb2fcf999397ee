; An end in the syntax of LLVM 21 and older is put on the unused half of an object. By the text of
; LLVM 13 to 21 it poisons the other half too.
; ILLUSTRATES: life.non-stack
; EXPECT: langref proved
; EXPECT: langref-13 refuted

define i32 @src() {
entry:
  %pair = alloca [2 x i32]
  store i32 1, ptr %pair
  %v = load i32, ptr %pair
  ret i32 %v
}

define i32 @tgt() {
entry:
  %pair = alloca [2 x i32]
  store i32 1, ptr %pair
  %second = getelementptr inbounds i8, ptr %pair, i64 4
  call void @llvm.lifetime.end.p0(i64 4, ptr %second)
  %v = load i32, ptr %pair
  ret i32 %v
}

declare void @llvm.lifetime.end.p0(i64, ptr)
