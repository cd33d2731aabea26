// barrier(0) waits for the group but orders no memory, so on some GPUs the last step misses counts.

kernel void histogram(global const int *keys, global int *bins) {
    local int counts[256];
    int lid = get_local_id(0);
    counts[lid] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&counts[keys[get_global_id(0)]]);
#ifdef MENDED
    barrier(CLK_LOCAL_MEM_FENCE);
#else
    barrier(0);
#endif
    atomic_add(&bins[lid], counts[lid]);
}
