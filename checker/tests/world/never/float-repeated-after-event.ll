; %x is a NaN. The source passes one NaN twice. The two fadds of the target may pick different ones.
; NEVER: proved

declare void @usef(float)

define void @src(float noundef %x) {
  %d = fadd float %x, 2.000000e+00
  %a = fadd float %x, 1.000000e+00
  call void @usef(float %a)
  call void @usef(float %a)
  ret void
}

define void @tgt(float noundef %x) {
  %a = fadd float %x, 1.000000e+00
  call void @usef(float %a)
  %b = fadd float %x, 1.000000e+00
  call void @usef(float %b)
  ret void
}
