// LLVM would store a whole `int` for the one work-item that is left after the full vectors.
// RUN: picket compile %s --local 17 --emit asm --target sapphirerapids | FileCheck %s
// RUN: env PICKET_WIDTH=64 picket compile %s --local 49 --emit asm --target znver4 | FileCheck %s
// CHECK: {{vpmovdb|vmovdqu8}} {{.*}}) {%k
kernel void k(global const int *in, global char *out) { out[get_global_id(0)] = in[get_global_id(0)] >> 3; }
