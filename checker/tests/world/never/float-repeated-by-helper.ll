; %x is a NaN. The source passes one NaN twice; the two calls of @ad may pick different ones.
; NEVER: proved

declare void @usef(float)

define float @ad(float %x, float %y) {
  %a = fadd float %x, %y
  ret float %a
}

define void @src(float noundef %x, float noundef %y) {
  %a = fadd float %x, %y
  call void @usef(float %a)
  call void @usef(float %a)
  ret void
}

define void @tgt(float noundef %x, float noundef %y) {
  %a = call float @ad(float %x, float %y)
  call void @usef(float %a)
  %b = call float @ad(float %x, float %y)
  call void @usef(float %b)
  ret void
}
