// RUN: picket compile %s --emit ptx | FileCheck %s --check-prefix=KEPT
// RUN: picket compile %s --emit ptx --options=-cl-denorms-are-zero | FileCheck %s --check-prefix=FLUSHED
// KEPT: add.rn.f32
// FLUSHED: add.rn.ftz.f32
kernel void k(global float *p) { p[0] += p[1]; }
