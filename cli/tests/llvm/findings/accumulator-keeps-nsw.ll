; The sum is made in the other order and keeps `nsw`, so @f(2) is poison where it was 0.
; RUN: opt < %s -passes=tailcallelim -S

define i32 @f(i32 noundef %n) {
entry:
  %z = icmp eq i32 %n, 0
  br i1 %z, label %done, label %more
more:
  %m = add i32 %n, -1
  %r = call i32 @f(i32 %m)
  %s = add nsw i32 %r, 1073741824
  ret i32 %s
done:
  ret i32 -2147483648
}
