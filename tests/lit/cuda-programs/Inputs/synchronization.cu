// Warp functions, barriers, atomics and cooperative groups.

#include "expect.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace cg = cooperative_groups;

constexpr unsigned all = 0xffffffff;

__global__ void indices() {
  Facts facts;
  dim3 copied = threadIdx;
  const uint3 &block = blockIdx;
  unsigned rank = (copied.z * blockDim.y + copied.y) * blockDim.x + copied.x;
  EXPECT(blockDim.x == 8 && blockDim.y == 3 && blockDim.z == 2 && gridDim.x == 1 && gridDim.y == 2);
  EXPECT(block.y == blockIdx.y && cg::this_thread_block().thread_rank() == rank);
  EXPECT(cg::this_grid().thread_rank() == block.y * 48 + rank);
  EXPECT(__ballot_sync(all, true) == (rank < 32 ? all : 0xffff));
}

__global__ void shuffles(int width) {
  Facts facts;
  int lane = threadIdx.x % 32, first = lane & -width, place = lane % width;
  EXPECT(__shfl_sync(all, lane, 3, width) == first + 3 % width);
  EXPECT(__shfl_sync(all, lane, -1, width) == first + width - 1);
  EXPECT(__shfl_up_sync(all, lane, 2, width) == (place >= 2 ? lane - 2 : lane));
  EXPECT(__shfl_down_sync(all, lane, 3, width) == (place + 3 < width ? lane + 3 : lane));
  EXPECT(__shfl_xor_sync(all, lane, 8, width) == ((lane ^ 8) < first + width ? lane ^ 8 : lane));
  EXPECT(__shfl_xor_sync(all, 0.5 + lane, 1) == 0.5 + (lane ^ 1));
  EXPECT(__shfl_sync(all, -(1ll << 40) - lane, 5) == -(1ll << 40) - 5);
  EXPECT(__half2float(__shfl_sync(all, __half(lane), 7)) == 7);
}

__global__ void votes() {
  Facts facts;
  int lane = threadIdx.x % 32, equal;
  EXPECT(__ballot_sync(all, lane % 3 == 0) == 0x49249249);
  EXPECT(__any_sync(all, lane == 9) == 1 && __all_sync(all, lane) == 0 && __uni_sync(all, 0) && !__uni_sync(all, lane));
  EXPECT(__match_any_sync(all, lane / 4) == 0xfu << (lane & -4));
  EXPECT(__match_any_sync(all, (long long)(lane % 2) << 40) == 0x55555555u << lane % 2);
  EXPECT(__match_all_sync(all, 2.5f, &equal) == all && equal);
  EXPECT(__match_all_sync(all, lane, &equal) == 0 && !equal);
  EXPECT(__reduce_min_sync(all, lane - 5) == -5 && __reduce_min_sync(all, lane - 5u) == 0);
  EXPECT(__reduce_or_sync(all, 1u << lane % 8) == 0xff);
  // Both halves at one call, each with its own mask.
  unsigned half = lane < 16 ? 0xffff : 0xffff0000;
  EXPECT(__reduce_add_sync(half, lane) == (lane < 16 ? 120 : 376));
  EXPECT(__ballot_sync(half, lane % 2) == (half & 0xaaaaaaaa));
  if (lane % 4 == 1)
    EXPECT(__reduce_max_sync(0x22222222, lane) == 29 && (__activemask() & ~0x22222222u) == 0);
}

__global__ void votingBarriers() {
  Facts facts;
  __shared__ int leader;
  if (threadIdx.x >= 70)
    return;
  if (threadIdx.x == 0)
    leader = blockIdx.x + 5;
  EXPECT(__syncthreads_count(threadIdx.x % 2 * 7) == 35);
  EXPECT(leader == blockIdx.x + 5);
  EXPECT(__syncthreads_and(threadIdx.x < 70) && !__syncthreads_and(threadIdx.x != 69));
  EXPECT(__syncthreads_or(threadIdx.x == 69) && !__syncthreads_or(0));
}

struct Totals {
  int sum, least, most, swapped;
  unsigned up, down, bits, largest;
  long long wideLeast;
  unsigned long long wideSum;
  float real;
  double wideReal;
  __half2 halves;
  __nv_bfloat16 brain;
};

__device__ Totals totals;
__device__ unsigned finishedBlocks;

__global__ void atomics() {
  Facts facts;
  __shared__ int count;
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0)
    count = 0;
  __syncthreads();
  atomicAdd_block(&count, 2);
  atomicSub_system(&totals.sum, id);
  atomicMin(&totals.least, -id);
  atomicMax(&totals.most, id - 100);
  atomicMax(&totals.largest, unsigned(id - 100));
  atomicMin(&totals.wideLeast, -id * (1ll << 33));
  atomicAdd(&totals.wideSum, 1ull << 33);
  atomicInc(&totals.up, 9);
  atomicDec(&totals.down, 9);
  atomicXor(&totals.bits, 1u << id % 3);
  atomicAdd(&totals.real, 0.5f);
  atomicAdd(&totals.wideReal, 0.25);
  atomicAdd(&totals.halves, __floats2half2_rn(1, -2));
  atomicAdd(&totals.brain, __nv_bfloat16(1));
  for (int old = 0, seen; (seen = atomicCAS(&totals.swapped, old, old + 3)) != old;)
    old = seen;
  __threadfence();
  __syncthreads();
  EXPECT(count == 128 && __isShared(&count) && __isGlobal(&totals) && !__isShared(&totals));
  if (threadIdx.x != 0)
    return;
  __threadfence();
  if (atomicInc(&finishedBlocks, 1) != 1)
    return;
  __threadfence();
  EXPECT(totals.sum == -8128 && totals.least == -127 && totals.most == 27 && totals.largest == all);
  EXPECT(totals.wideLeast == -127 * (1ll << 33) && totals.wideSum == 1ull << 40);
  EXPECT(totals.up == 8 && totals.down == 2 && totals.bits == 3 && totals.swapped == 384);
  EXPECT(totals.real == 64 && totals.wideReal == 32 && float(totals.brain) == 128);
  EXPECT(__low2float(totals.halves) == 128 && __high2float(totals.halves) == -256);
}

struct Pair {
  double weight;
  int rank;
};

__device__ int sumThroughMemory(cg::thread_group group, int *room, int value) {
  room[group.thread_rank()] = value;
  group.sync();
  int sum = 0;
  for (unsigned rank = 0; rank < group.size(); ++rank)
    sum += room[rank];
  group.sync();
  return sum;
}

__global__ void tiles() {
  Facts facts;
  __shared__ int room[128];
  cg::thread_block block = cg::this_thread_block();
  int rank = block.thread_rank();
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  auto eight = cg::tiled_partition<8>(warp);
  EXPECT(warp.meta_group_rank() == rank / 32 && warp.meta_group_size() == 4);
  EXPECT(eight.meta_group_rank() == rank % 32 / 8 && eight.thread_rank() == rank % 8);
  EXPECT(cg::reduce(eight, rank, cg::plus<int>()) == (rank & -8) * 8 + 28);
  EXPECT(cg::reduce(warp, float(rank), cg::greater<float>()) == (rank | 31));
  EXPECT(cg::reduce(warp, Pair{double(-rank), rank}, [](Pair a, Pair b) { return a.weight < b.weight ? a : b; }).rank == (rank | 31));
  EXPECT(cg::inclusive_scan(eight, 2) == 2 * (rank % 8 + 1) && cg::exclusive_scan(warp, 1) == rank % 32);
  EXPECT(eight.ballot(rank % 2) == 0xaa && eight.shfl(rank, 1) == (rank & -8) + 1);
  EXPECT(sumThroughMemory(block, room, 1) == 128);
  EXPECT(sumThroughMemory(cg::tiled_partition(block, 16), room + (rank & -16), rank / 16) == (rank & -16));

  cg::coalesced_group third = cg::labeled_partition(warp, rank % 32 % 3);
  EXPECT(third.thread_rank() == rank % 32 / 3 && third.size() == (rank % 32 % 3 == 2 ? 10 : 11));
  EXPECT(cg::reduce(third, 1, cg::plus<int>()) == third.size() && third.shfl(rank % 32, 2) == rank % 32 % 3 + 6);
  EXPECT(third.ballot(third.thread_rank() % 2) == 0x2aa);

  auto wide = cg::tiled_partition<64>(block);
  EXPECT(cg::reduce(wide, rank, cg::plus<int>()) == (rank & -64) * 64 + 2016);
  EXPECT(wide.shfl(rank, 40) == (rank & -64) + 40 && wide.any(rank == 100) == (rank >= 64));
}

int main() {
  test("indices", indices, dim3(1, 2), dim3(8, 3, 2));
  for (int width : {32, 8, 2})
    test("shuffles", shuffles, 1, 64, width);
  test("votes", votes, 1, 64);
  test("voting barriers", votingBarriers, 2, 100);
  test("atomics", atomics, 2, 64);
  test("tiles", tiles, 2, 128);
}
