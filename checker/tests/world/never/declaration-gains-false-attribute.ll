; strcpy returns its first argument, and so captures it.
; SOURCE: declaration-gains-false-attribute.before.ll
; NEVER: proved, for has no body

define i64 @f(ptr %p, ptr %q) {
  %copy = call ptr @strcpy(ptr %p, ptr %q)
  %file = call ptr @fopen(ptr %p, ptr %q)
  %length = call i64 @strlen(ptr %q)
  ret i64 %length
}

declare ptr @strcpy(ptr captures(none), ptr noalias readonly captures(none)) nounwind memory(argmem: readwrite)
declare noalias noundef ptr @fopen(ptr noundef readonly captures(none), ptr noundef readonly captures(none)) nofree nounwind
declare i64 @strlen(ptr captures(none)) nounwind willreturn memory(argmem: read)
