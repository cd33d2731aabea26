// The load of a saved index has a stride hint but no user.
// RUN: picket compile %s --options=-w --local 4,8 | FileCheck %s
// CHECK: vectorized
typedef struct { uchar a; uint b[2]; short c; } Record;
uint quotient(uint a, uint b) { return b ? a / b : 0; }
kernel void fuzz(global const uint *in, global uint *out, global uint *regions, local uint *lanes, uint given) {
  uint lid = get_local_linear_id(), gid = get_global_linear_id(), h = 0;
  uint size = get_local_size(0) * get_local_size(1) * get_local_size(2);
  uint group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
  local uint tile[32], counts[2];
  local ulong wide;
  global uint *region = regions + group * 32;
  tile[lid] = lanes[lid] = lid;
  if (lid == 0) counts[0] = counts[1] = 0, wide = given * 0x100000001UL;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint g0 = 1u;
  uint g1 = (uint)get_global_size(1);
  uint s0 = (uint)get_num_groups(1);
  uint v0 = 1u;
  uint u[3] = {g1, 5};
  Record r[2] = {{1, {1u, 2}, 3}};
  {
    int fuel2 = 0;
    if (group) goto fuel2_b;
    fuel2_a:;
    s0 ^= 1u;
    fuel2_b:;
    h ^= atomic_max(region + lid, quotient((uint)get_num_groups(0), u[g1 % 3]));
    for (int i4 = given % 9; i4 > 0; i4 >>= 1) {
      { uint old = tile[lid]; tile[lid] = h; h = old; }
    }
    if (fuel2++ < 2 && 1u) goto fuel2_a;
  }
  h = h * 31 + r[1u & 1].b[s0 & 1];
  out[12 + 2 * gid] = h; return;
}
