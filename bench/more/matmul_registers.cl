#define TILE 64
#define DEPTH 16
#define EACH 4
#define SIDE (TILE / EACH)

// c = a times b, all n by n with n a multiple of 64. A work-item keeps 4 by 4 results in registers.
__kernel void matmul(__global const float *a, __global const float *b, __global float *c, int n) {
    __local float a_tile[TILE][DEPTH];
    __local float b_tile[DEPTH][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;

    float sums[EACH][EACH] = {{0.0f}};
    for (int t = 0; t < n; t += DEPTH) {
        for (int i = 0; i < EACH; i++) {
            a_tile[y + i * SIDE][x] = a[(top + y + i * SIDE) * n + t + x];
            b_tile[y][x + i * SIDE] = b[(t + y) * n + left + x + i * SIDE];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < DEPTH; k++)
            for (int i = 0; i < EACH; i++)
                for (int j = 0; j < EACH; j++)
                    sums[i][j] += a_tile[y + i * SIDE][k] * b_tile[k][x + j * SIDE];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < EACH; i++)
        for (int j = 0; j < EACH; j++)
            c[(top + y + i * SIDE) * n + left + x + j * SIDE] = sums[i][j];
}
