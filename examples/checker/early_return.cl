// The work-items past the end return, and the others wait for them at a barrier.

kernel void swap_pairs(global const int *in, global int *out, int n) {
    local int tile[64];
    int lid = get_local_id(0), i = get_global_id(0);
    if (i >= n)
        return;
    tile[lid] = in[i];
#ifdef MENDED
    work_group_barrier_alive_onlyEXT(CLK_LOCAL_MEM_FENCE);
#else
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    out[i] = tile[lid ^ 1];
}
