; @a and @b may be merged, and then so may the tables that hold them.
; NEVER: refuted, for may share an address

@a = private unnamed_addr constant i32 1
@b = private unnamed_addr constant i32 1
@to_a = private unnamed_addr constant ptr @a
@to_b = private unnamed_addr constant ptr @b

define ptr @src() {
  ret ptr @to_a
}

define ptr @tgt() {
  ret ptr @to_b
}
