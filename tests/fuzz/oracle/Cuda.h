#pragma once
// The part of CUDA that the generator uses, in plain C++.

#include "Machine.h"

namespace cuda {
using namespace oracle;

struct uint3 {
  explicit uint3(Size3 size) : x(size.x), y(size.y), z(size.z) {}
  uint x, y, z;
};
struct uint4 {
  uint x, y, z, w;
};
inline uint4 make_uint4(uint x, uint y, uint z, uint w) { return {x, y, z, w}; }

inline int __popc(uint x) { return __builtin_popcount(x); }
inline int __clz(uint x) { return x ? __builtin_clz(x) : 32; }
inline int __ffs(uint x) { return __builtin_ffs(x); }
inline uint __ldg(const uint *p) { return *p; }
inline uint __umulhi(uint a, uint b) { return static_cast<ulong>(a) * b >> 32; }
inline ulong joined(uint low, uint high) { return static_cast<ulong>(high) << 32 | low; }
inline uint __funnelshift_l(uint low, uint high, uint by) { return joined(low, high) << by % 32 >> 32; }
inline uint __vadd4(uint a, uint b) {
  uint sums = 0;
  for (int shift = 0; shift < 32; shift += 8)
    sums |= ((a >> shift) + (b >> shift)) % 256 << shift;
  return sums;
}
inline uint __byte_perm(uint low, uint high, uint selectors) {
  uint bytes = 0;
  for (int index = 0; index < 4; ++index)
    bytes |= (joined(low, high) >> 8 * (selectors >> 4 * index & 7)) % 256 << 8 * index;
  return bytes;
}
// The generator keeps these exact, and free of NaNs.
inline float fmaf(float a, float b, float c) { return a * b + c; }
inline float fminf(float a, float b) { return a < b ? a : b; }

inline uint atomicAdd(uint *p, uint x) { return exchange(p, *p + x); }
inline uint atomicXor(uint *p, uint x) { return exchange(p, *p ^ x); }
inline uint atomicMax(uint *p, uint x) { return exchange(p, max(*p, x)); }
inline uint atomicExch(uint *p, uint x) { return exchange(p, x); }
inline uint atomicOr(uint *p, uint x) { return exchange(p, poll(p) | x); }
inline uint atomicCAS(uint *p, uint expected, uint x) { return exchange(p, *p == expected ? x : *p); }
inline void __threadfence() {}
inline void __threadfence_block() {}

inline void __syncthreads(LINE) { meet(Who::Group, line); }
inline int __syncthreads_count(int x, LINE) {
  return combine<int>(meet(Who::Group, line, x != 0), Op::add, Part::reduce);
}
inline int __syncthreads_or(int x, LINE) { return __syncthreads_count(x, line) != 0; }
inline int __syncthreads_and(int x, LINE) { return __syncthreads_count(!x, line) == 0; }

inline uint __activemask(LINE) { return lanesWith(meet(Who::ActiveLanes, line), 0); }
inline uint __ballot(int x, LINE) { return lanesWith(meet(Who::ActiveLanes, line, x != 0), 1); }
inline void __syncwarp(uint mask, LINE) { meet(Who::MaskedLanes, line, 0, mask); }
inline uint __match_any_sync(uint mask, uint x, LINE) {
  return lanesWith(meet(Who::MaskedLanes, line, x, mask), x);
}
inline uint __ballot_sync(uint mask, int x, LINE) {
  return lanesWith(meet(Who::MaskedLanes, line, x != 0, mask), 1);
}
inline int __any_sync(uint mask, int x, LINE) { return __ballot_sync(mask, x, line) != 0; }
inline int __all_sync(uint mask, int x, LINE) { return __ballot_sync(mask, !x, line) == 0; }

#define REDUCTION(op)                                                                                        \
  template <class T>                                                                                         \
  T __reduce_##op##_sync(uint mask, T x, LINE) {                                                             \
    return combine<T>(meet(Who::MaskedLanes, line, x, mask), Op::op, Part::reduce);                          \
  }
REDUCTION(add)
REDUCTION(min)
REDUCTION(max)

template <class T>
T __shfl_sync(uint mask, T x, uint lane, LINE) {
  return valueOf(meet(Who::MaskedLanes, line, x, mask), lane);
}
inline uint __shfl_up_sync(uint mask, uint x, uint by, LINE) {
  return __shfl_sync(mask, x, ids().lane - (ids().lane >= by ? by : 0), line);
}
inline uint __shfl_down_sync(uint mask, uint x, uint by, uint width, LINE) {
  return __shfl_sync(mask, x, ids().lane + (ids().lane % width + by < width ? by : 0), line);
}
inline uint __shfl_xor_sync(uint mask, uint x, uint bits, LINE) {
  return __shfl_sync(mask, x, ids().lane ^ bits, line);
}

} // namespace cuda

#define __global__
#define __device__
#define __constant__ const
// Unlike `static`, it may follow `extern`.
#define __shared__ thread_local
#define __atomic_load_n(pointer, order) poll(pointer)
#define threadIdx uint3(ids().inGroup)
#define blockIdx uint3(ids().group)
#define blockDim uint3(ids().groupSize)
#define gridDim uint3(ids().groups)
