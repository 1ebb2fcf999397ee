; Spellings that LLVM 14 reads and LLVM 22 no longer prints.
%node = type { %node*, i32 (i8*, ...)*, i8 addrspace(1)* }

@table = constant { [2 x i8*] } zeroinitializer
@entry = global i8** getelementptr inbounds ({ [2 x i8*] }, { [2 x i8*] }* @table, i32 0, inrange i32 0, i32 1)
@weak = extern_weak global i8
@folded = global i32 select (i1 icmp eq (i8* @weak, i8* null), i32 zext (i8 ptrtoint (i8* @weak to i8) to i32), i32 udiv exact (i32 ptrtoint (i8* @weak to i32), i32 4))
@bytes = alias i8, bitcast ({ [2 x i8*] }* @table to i8*)

declare void @llvm.lifetime.start(i64, i8* nocapture) argmemonly nounwind
declare i32 @pure() readnone
declare i32 (i8*)* @maker() inaccessiblemem_or_argmemonly writeonly

define void @old(%node* byval(%node) %list) "coroutine.presplit"="0" {
  %1 = alloca i32
  %2 = bitcast i32* %1 to i8*
  call void @llvm.lifetime.start(i64 4, i8* %2)
  %3 = call i32 (i8*)* @maker()
  %4 = call i32 %3(i8* %2)
  %5 = call i64 bitcast (i32 ()* @pure to i64 ()*)()
  br label %6

; <label>:6:
  ret void
}
