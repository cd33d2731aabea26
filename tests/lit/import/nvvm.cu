// NVVM's intrinsics as Clang emits them, unoptimized and optimized.
// DEFINE: %{clang} = clang -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-path=/nonexistent --cuda-gpu-arch=sm_80 --cuda-feature=+ptx80 -w -c -emit-llvm %s
// DEFINE: %{run} = picket run --grid 1 --block 32 -a 0=int:zeros:4 -a 1=int:3,4
// RUN: %{clang} -O0 -o %t.0.bc && %{run} --device cpu %t.0.bc | FileCheck %s
// RUN: %{clang} -O2 -g -o %t.2.bc && %{run} --device cpu %t.2.bc | FileCheck %s
// RUN: %{run} --device check %t.2.bc 2>&1 | FileCheck %s --implicit-check-not=error
// RUN: %if gpu %{ %{run} --device cuda %t.2.bc | FileCheck %s %}

#define DEVICE extern "C" __attribute__((device))
DEVICE int printf(const char *, ...);
DEVICE float __nv_powf(float, float);

struct Pair {
  int first, second;
};

extern "C" __attribute__((global)) void intrinsics(int *counts, Pair pair) {
  const unsigned all = ~0u;
  int lane = __nvvm_read_ptx_sreg_tid_x();
  // Segments of eight lanes, as CUDA encodes a width of 8.
  int up = __nvvm_shfl_sync_up_i32(all, lane, 2, 0x1800), upAtEdge = __nvvm_shfl_sync_up_i32(all, lane, 6, 0x1800);
  int down = __nvvm_shfl_sync_down_i32(all, lane, 2, 0x181f);
  int downAtEdge = __nvvm_shfl_sync_down_i32(all, lane, 3, 0x181f);
  int indexed = __nvvm_shfl_sync_idx_i32(all, lane, 9, 0x181f);
  float crossed = __nvvm_shfl_sync_bfly_f32(all, lane * 0.5f, 16, 31);
  unsigned ballot = __nvvm_vote_ballot_sync(all, lane % 4 == 1), alike = __nvvm_match_any_sync_i32(all, lane / 4);
  int votes = __nvvm_vote_any_sync(all, lane == 3) + 2 * __nvvm_vote_all_sync(all, lane > 0) +
              4 * __nvvm_vote_uni_sync(all, lane > 40);
  int sum = __nvvm_redux_sync_add(lane, all), below = __nvvm_bar0_popc(lane < 5);

  __nvvm_atom_add_gen_i(&counts[0], pair.second);
  __nvvm_atom_cta_max_gen_i(&counts[1], lane);
  __nvvm_atom_inc_gen_ui((unsigned *)&counts[2], 9);
  __atomic_fetch_nand(&counts[3], -1, __ATOMIC_RELAXED);
  __nvvm_membar_gl();
  __nvvm_bar_warp_sync(all);
  if (lane != 13)
    return;
  // CHECK: shuffles 11 13 15 13 9 14.5
  printf("%s %d %d %d %d %d %.1f\n", "shuffles", up, upAtEdge, down, downAtEdge, indexed, crossed);
  // CHECK: votes 22222222 f000 5 496 5 1fff
  printf("votes %x %x %d %d %d %x\n", ballot, alike, votes, sum, below, __nvvm_read_ptx_sreg_lanemask_lt());
  // CHECK: arithmetic 12 -7 ff552211 169 3
  printf("arithmetic %u %d %x %.0f %lld\n", __nvvm_mulhi_ui(lane, 0xffffffffu), __nvvm_f2i_rm(lane * -0.5f),
         __nvvm_prmt(0x44332211, 0x88776655, 0xf403 + lane), __nv_powf(lane, 2), (long long)pair.first);
}
// CHECK: = 128 31 2 0
