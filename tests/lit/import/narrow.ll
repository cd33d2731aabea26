; `bfloat`, masked accesses, and libdevice's functions that are not C's.
; DEFINE: %{run} = picket run %s --grid 1 --block 1 -a out=float:2.51,0,0,0,0,0,0 --device
; RUN: %{run} cpu | FileCheck %s
; RUN: %{run} check | FileCheck %s
; RUN: %if gpu %{ %{run} cuda | FileCheck %s %}
; CHECK: out = 2.51 6.34375 3 2.5097656 63 1 0{{$}}

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k(ptr %out) {
  %loaded = call <2 x float> @llvm.masked.load(ptr align 4 %out, <2 x i1> <i1 1, i1 0>, <2 x float> splat (float 3.0))
  %x = extractelement <2 x float> %loaded, i32 0
  %three = extractelement <2 x float> %loaded, i32 1
  %narrow = fptrunc float %x to bfloat
  %square = fmul bfloat %narrow, %narrow
  %wide = fpext bfloat %square to float
  %second = getelementptr float, ptr %out, i32 1
  store float %wide, ptr %second

  %pair = call <2 x half> @llvm.nvvm.ff2f16x2.rn(float %x, float %three)
  %widePair = fpext <2 x half> %pair to <2 x float>
  %third = getelementptr float, ptr %out, i32 2
  store <2 x float> %widePair, ptr %third, align 4

  %bits = call i32 @__nv_popcll(i64 -2)
  %finite = call i32 @__nv_finitef(float %x)
  %first = insertelement <3 x i32> zeroinitializer, i32 %bits, i32 0
  %both = insertelement <3 x i32> %first, i32 %finite, i32 1
  %reals = sitofp <3 x i32> %both to <3 x float>
  %fifth = getelementptr float, ptr %out, i32 4
  store <3 x float> %reals, ptr %fifth, align 4
  ret void
}

declare i32 @__nv_popcll(i64)
declare i32 @__nv_finitef(float)
