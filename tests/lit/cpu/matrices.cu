// Neighbouring matrix operations are one call, and their registers cost no code.
// DEFINE: %{ir} = picket compile %s --emit ir --target haswell --local 64

#include <mma.h>
using namespace nvcuda::wmma;

// The six addresses are two, with constant distances. The sums stay where the loop's barriers keep them.
// RUN: %{ir} -k tiled | env -u LD_PRELOAD awk -v RS= '/call void @picket_matrices/' | \
// RUN:   FileCheck %s --implicit-check-not '{{(load|store) <32|@picket_matrices}}'
// RUN: env PICKET_DISABLE=matrix-batches %{ir} -k tiled | grep -c 'call void @picket_matrices_8' | grep -x 12
// CHECK-COUNT-2: store <32 x ptr addrspace(3)>
// CHECK: call void @picket_matrices_8
extern "C" __global__ void tiled(const float4 *in, float *out, int rounds) {
  __shared__ __align__(32) half tiles[4][256];
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, row_major> b;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(sums, 0);
  for (int round = 0; round < rounds; round++) {
    ((float4 *)tiles)[threadIdx.x] = in[round * 64 + threadIdx.x];
    __syncthreads();
    for (int part = 0; part < 3; part++) {
      load_matrix_sync(a, tiles[part], 16);
      load_matrix_sync(b, tiles[part + 1], 32);
      mma_sync(sums, a, b, sums);
    }
    __syncthreads();
  }
  store_matrix_sync(out, sums, 16, mem_row_major);
}

// A batch ends where other code needs a result.
// RUN: %{ir} -k scaled | grep -c 'call void @picket_matrices_8' | grep -x 2
extern "C" __global__ void scaled(const half *in, float *out) {
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, row_major> b;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(sums, 0);
  load_matrix_sync(a, in, 16);
  load_matrix_sync(b, in, 16);
  mma_sync(sums, a, b, sums);
  sums.x[0] *= 2;
  mma_sync(sums, a, b, sums);
  store_matrix_sync(out, sums, 16, mem_row_major);
}
