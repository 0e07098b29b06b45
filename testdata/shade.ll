; Two pixel shaders. Their dumps come from:
;   llc-22 -mcpu=gfx900 -stop-before=si-fold-operands shade.ll -o shade.gfx900.mir
;   llc-22 -mcpu=gfx900 -O0 -start-after=finalize-isel -stop-before=amdgpu-asm-printer shade.gfx900.mir -o shade.gfx900.final.mir
target triple = "amdgcn--"

; saturate(albedo * (light + ambient))
define amdgpu_ps float @diffuse(float %albedo, float %light, float %ambient) #0 {
  %sum = fadd float %light, %ambient
  %lit = fmul float %albedo, %sum
  %low = call float @llvm.maxnum.f32(float %lit, float 0.0)
  %colour = call float @llvm.minnum.f32(float %low, float 1.0)
  ret float %colour
}

; (left + right) / 2
define amdgpu_ps float @blend(float %left, float %right) #0 {
  %sum = fadd nsz float %left, %right
  %mean = fmul nsz float %sum, 0.5
  ret float %mean
}

attributes #0 = { nounwind "denormal-fp-math"="preserve-sign,preserve-sign" "no-signed-zeros-fp-math"="true" }
