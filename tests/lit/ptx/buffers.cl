// What the compiler makes of buffers that do not overlap and are aligned.
// RUN: picket compile %s --emit ptx --local 64 --options=-cl-std=CL3.0 | FileCheck %s
// RUN: env PICKET_DISABLE=distinct-buffers,aligned-buffers picket compile %s --emit ptx --kernel quads --options=-cl-std=CL3.0 \
// RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not=.nc --implicit-check-not=global.v

// CHECK-LABEL: .entry quads(
// CHECK: ld.global.nc.v4.b32
// CHECK: st.global.v4.b32
// OFF-COUNT-4: ld.global.b32
kernel void quads(global int *in, global int *out) {
  for (int k = 0; k < 4; ++k)
    out[4 * get_global_id(0) + k] = in[4 * get_global_id(0) + k] + 1;
}

// The sum stays in a register.
// CHECK-LABEL: .entry accumulates(
// CHECK: st.global
// CHECK-NOT: st.global
kernel void accumulates(global const int *in, global int *out, int n) {
  for (int k = 0; k < n; ++k)
    out[get_global_id(0)] += in[k];
}

// CHECK-LABEL: .entry written(
// CHECK-NOT: .nc
kernel void written(global const int *p) { ((global int *)p)[1] = p[0]; }

// The pointer in the table may lead into the input.
// CHECK-LABEL: .entry indirect(
// CHECK-NOT: .nc
kernel void indirect(global const int *in, global const ulong *table) { *(global int *)*table = *in; }

// Another launch may have written the data just now.
// CHECK-LABEL: .entry acquires(
// CHECK-NOT: .nc
kernel void acquires(global const int *data, global atomic_int *ready, global int *out) {
  if (atomic_load_explicit(ready, memory_order_acquire, memory_scope_device))
    *out = *data;
}

// CHECK-LABEL: .entry last(
kernel void last() {}
