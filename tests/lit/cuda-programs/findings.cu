// A finding inside one of Picket's device functions has the user's line, in a kernel that nobody waits for too.
// RUN: picket cc %s -o %t
// RUN: not picket check -- %t 2>&1 | FileCheck %s --implicit-check-not=picket/cuda

#include <cooperative_groups.h>

template <class T>
__global__ void neighbours(const T *in, T *out) {
  __shared__ T tile[64];
  auto warp = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
  // CHECK-DAG: findings.cu:[[@LINE+1]]:{{.*}} error: {{.*}}bounds
  tile[threadIdx.x] = __ldg(in + threadIdx.x + 1);
  warp.sync();
  // CHECK-DAG: findings.cu:[[@LINE+1]]:{{.*}} read by thread
  atomicAdd(out, tile[threadIdx.x ^ 32]);
}

int main() {
  float *in, *out;
  cudaMalloc(&in, 64 * sizeof *in);
  cudaMalloc(&out, sizeof *out);
  cudaMemset(in, 0, 64 * sizeof *in);
  cudaMemset(out, 0, sizeof *out);
  neighbours<<<1, 64>>>(in, out);
}
