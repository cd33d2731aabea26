#define N 512

// One group to a transform of 512 points, by Stockham's radix-2 steps between two local buffers.
__kernel void fft(__global const float2 *in, __global float2 *out) {
    __local float2 buffers[2][N];
    int lid = get_local_id(0), first = get_group_id(0) * N, from = 0;
    buffers[0][lid] = in[first + lid];
    buffers[0][lid + N / 2] = in[first + lid + N / 2];

    for (int span = 1; span < N; span *= 2, from ^= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int k = lid & (span - 1);
        float angle = -M_PI_F * k / span, c = cos(angle), s = sin(angle);
        float2 a = buffers[from][lid], b = buffers[from][lid + N / 2];
        b = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
        buffers[from ^ 1][2 * lid - k] = a + b;
        buffers[from ^ 1][2 * lid - k + span] = a - b;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[first + lid] = buffers[from][lid];
    out[first + lid + N / 2] = buffers[from][lid + N / 2];
}
