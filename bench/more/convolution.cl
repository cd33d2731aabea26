// A square filter of any radius, straight from global memory. Pixels outside the image count as zero.
__kernel void convolve(__global const float *in, __constant float *weights, __global float *out,
                       uint width, uint height, int radius) {
    uint x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;

    float sum = 0.0f;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            uint sx = x + dx, sy = y + dy;
            if (sx < width && sy < height)
                sum += in[sy * width + sx] * weights[(dy + radius) * (2 * radius + 1) + dx + radius];
        }
    out[y * width + x] = sum;
}
