// The sum of an array: a shuffle tree in each warp, shared memory between warps, and one atomic a block.
__device__ int warpSum(int value) {
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    return value;
}

__global__ void sum(const int *in, int *total, int n) {
    __shared__ int partial[32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    int value = warpSum(i < n ? in[i] : 0);
    if (lane == 0)
        partial[warp] = value;
    __syncthreads();

    if (warp == 0) {
        value = warpSum(lane < blockDim.x / 32 ? partial[lane] : 0);
        if (lane == 0)
            atomicAdd(total, value);
    }
}
