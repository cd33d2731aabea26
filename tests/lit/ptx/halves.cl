// ptxas 13.0 miscompiles products of halves that `mov.b64` unpacks.
// RUN: picket compile %s --emit ptx | FileCheck %s --implicit-check-not='mov.b64 {'
// CHECK-COUNT-2: shr.u64 high
kernel void k(global ulong *p, global uint *q) {
  q[0] *= (uint)(p[0] * p[1] >> 32);
  uint2 halves = as_uint2(p[2] * p[3]);
  q[1] = halves.x * halves.y;
}
