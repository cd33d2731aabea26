// RUN: picket compile %s --emit ptx --local 256 | FileCheck %s
// RUN: env PICKET_DISABLE=early-loads picket compile %s --emit ptx --local 256 --kernel strided \
// RUN:   | FileCheck %s --check-prefix=LATE
// RUN: env PICKET_DISABLE=unroll picket compile %s --emit ptx --local 256 --kernel tile | FileCheck %s --check-prefix=ROLLED

// Four loads are under way before the first is used.
// CHECK-LABEL: .entry strided(
// CHECK: ld.global.nc
// CHECK-NOT: add.rn.f32
// CHECK: ld.global.nc
// CHECK-NOT: add.rn.f32
// CHECK: ld.global.nc
// CHECK-NOT: add.rn.f32
// CHECK: ld.global.nc
// CHECK-COUNT-4: add.rn.f32
// LATE: ld.global.nc
// LATE-NEXT: add.rn.f32
kernel void strided(global const float *in, global float *out, int n) {
  float sum = 0;
  for (int i = get_global_id(0); i < n; i += get_global_size(0))
    sum += in[i];
  out[get_global_id(0)] = sum;
}

// Whether the second load happens depends on memory that changes, so it stays where it is.
// CHECK-LABEL: .entry guarded(
// CHECK: ld.global.nc
// CHECK: atom.
// CHECK: bra
// CHECK: ld.global.nc
kernel void guarded(global const int *in, global int *counter) {
  if (atomic_add(counter, in[0]) == 0)
    counter[1] = in[get_global_id(0) + 1];
}

// Too large for LLVM's own limit, but the array needs to be in registers.
// CHECK-LABEL: .entry tile(
// CHECK-NOT: .local
// CHECK: ret;
// ROLLED: .local
kernel void tile(global float *p, int n) {
  float sums[96] = {0};
  for (int k = 0; k < n; ++k)
    for (int i = 0; i < 96; ++i)
      sums[i] = sums[i] * sums[i] + p[k + i] * p[2 * i] + p[3 * i];
  for (int i = 0; i < 96; ++i)
    p[i] = sums[i];
}

// CHECK-LABEL: .entry told(
// CHECK: ld.global
// CHECK-NOT: ld.global
kernel void told(global const int *in, global int *out) {
  int sums[2] = {0, 0};
#pragma unroll 1
  for (int i = 0; i < 16; ++i)
    sums[i / 8] += in[i];
  *out = sums[0] - sums[1];
}

// 4 does not divide 255, so one copy keeps the exit.
// CHECK-LABEL: .entry alternates(
// CHECK-COUNT-4: bar.sync
// CHECK-NOT: bar.sync
kernel void alternates(global int *out) {
  local int rows[2][257];
  for (int step = 0; step < 255; ++step) {
    rows[1 - step % 2][get_local_id(0)] = rows[step % 2][get_local_id(0) + 1] + step;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  *out = rows[1][0];
}

// The code for huge angles does not keep the stages in a loop.
// CHECK-LABEL: .entry stages(
// CHECK-COUNT-20: bar.sync
// CHECK: ret;
kernel void stages(global float *values) {
  int own = get_local_id(0);
  for (int span = 1; span < 1024; span *= 2) {
    float angle = (own & (span - 1)) * M_PI_F / span, other = values[own ^ span];
    barrier(CLK_GLOBAL_MEM_FENCE);
    values[own] = values[own] * cos(angle) + other * sin(angle + other);
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}
