; Some targets make NaNs with other payloads.
; NEVER: refuted, for NaNs

define i32 @src() {
  %n = fdiv float 0.0, 0.0
  %r = bitcast float %n to i32
  ret i32 %r
}

define i32 @tgt() {
  ret i32 2143289345
}

target datalayout = "e"
target triple = "wasm64-unknown-unknown"
