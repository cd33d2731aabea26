// The leader shares a value with its group, but the others read it before the barrier.

kernel void scale(global const int *factors, global int *out) {
    local int shared;
    int lid = get_local_id(0);
    if (lid == 0)
        shared = factors[get_group_id(0)];
#ifdef MENDED
    barrier(CLK_LOCAL_MEM_FENCE);
    int factor = shared;
#else
    int factor = shared;
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    out[get_global_id(0)] = factor * lid;
}
