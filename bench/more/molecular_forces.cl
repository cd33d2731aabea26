// Lennard-Jones forces within a cut-off. Neighbour k of every atom is stored together.
__kernel void forces(__global const float4 *atoms, __global const int *neighbours, __global float4 *out,
                     int n, int count, float cutoff2) {
    int i = get_global_id(0);
    if (i >= n)
        return;

    float3 self = atoms[i].xyz, force = (float3)(0.0f);
    for (int k = 0; k < count; k++) {
        float3 d = self - atoms[neighbours[k * n + i]].xyz;
        float r2 = dot(d, d);
        if (r2 < cutoff2) {
            float inverse2 = 1.0f / r2, inverse6 = inverse2 * inverse2 * inverse2;
            force += d * (inverse2 * inverse6 * (48.0f * inverse6 - 24.0f));
        }
    }
    out[i] = (float4)(force, 0.0f);
}
