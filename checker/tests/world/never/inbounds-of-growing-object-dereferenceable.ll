; An object that can grow is in bounds beyond the bytes that it has.
; NEVER: proved

define i32 @src(ptr noundef dereferenceable(4) %p) {
  %e = getelementptr inbounds i8, ptr %p, i64 16
  call void @usep(ptr noundef  %p) nounwind willreturn
  call void @usep(ptr noundef %e)
  ret i32 0
}

define i32 @tgt(ptr noundef dereferenceable(4) %p) {
  %e = getelementptr inbounds i8, ptr %p, i64 16
  call void @usep(ptr noundef dereferenceable(16) %p) nounwind willreturn
  call void @usep(ptr noundef %e)
  ret i32 0
}

declare void @usep(ptr)
