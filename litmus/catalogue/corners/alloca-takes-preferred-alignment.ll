; An alloca that states no alignment gets the preferred one, which for an i64 or a struct is 8 by default.
; EXPECT: langref proved

define void @src() {
  ret void
}

define void @tgt() {
  %number = alloca i64
  store i64 0, ptr %number, align 8
  %fields = alloca { i8 }
  store i8 0, ptr %fields, align 8
  ret void
}
