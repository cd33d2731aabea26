// LLVM's pass that would turn this into `vmovdqu` also miscompiles masks, and must stay out.
// RUN: env PICKET_WIDTH=8 picket compile %s --local 64 --emit asm --target znver4 | FileCheck %s
// CHECK: vmovdqu{{32|64}} {{.*}}ymm
kernel void k(global int *data) { data[get_global_id(0)] *= data[get_global_id(0)]; }
