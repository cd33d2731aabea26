// The hardware's atomic addition flushes subnormal numbers in global memory, so tiny addends take a loop.
// RUN: picket compile %s --emit ptx --local 64 --options=-cl-std=CL3.0 | FileCheck %s --check-prefixes=CHECK,KEEPS
// RUN: picket compile %s --emit ptx --local 64 --options='-cl-std=CL3.0 -cl-denorms-are-zero' | FileCheck %s --implicit-check-not=.cas.
// RUN: echo '__global__ void k(float *sum, float x) { atomicAdd(sum, x); }' > %t.cu
// RUN: picket compile %t.cu --emit ptx --local 64 | FileCheck %s --check-prefix=CUDA --implicit-check-not=.cas.
// CUDA: global.add.f32

// CHECK-LABEL: .entry any_addend(
// KEEPS-DAG: global.cas.b32
// CHECK-DAG: global.add.f32
kernel void any_addend(global atomic_float *sum, float x) {
  atomic_fetch_add_explicit(sum, x, memory_order_relaxed);
}

// CHECK-LABEL: .entry needs_no_loop(
// CHECK-NOT: .cas.
// CHECK: global.add.f32
// CHECK-NOT: .cas.
// CHECK: shared.add.f32
// CHECK-NOT: .cas.
kernel void needs_no_loop(global atomic_float *sum, local atomic_float *near, float x) {
  atomic_fetch_add_explicit(sum, 1.0f, memory_order_relaxed);
  atomic_fetch_add_explicit(near, x, memory_order_relaxed);
}
