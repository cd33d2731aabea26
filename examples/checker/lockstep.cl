// Each sub-group adds up its values in local memory, and counts on its lanes to take every step together.

kernel void sum(global const int *values, global int *total) {
    local int tree[64];
    int lid = get_local_id(0), lane = get_sub_group_local_id();
    tree[lid] = values[lid];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = get_sub_group_size() / 2; stride > 0; stride /= 2) {
        if (lane < stride)
            tree[lid] += tree[lid + stride];
#ifdef MENDED
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
    if (lane == 0)
        atomic_add(total, tree[lid]);
}
