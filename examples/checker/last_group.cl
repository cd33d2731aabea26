// The last group to finish adds up the sums of all. Fences at work-group scope do not hand those over, although a
// GPU may give the right total for years.

#ifdef MENDED
#define SCOPE memory_scope_device
#else
#define SCOPE memory_scope_work_group
#endif

kernel void sum(global const int *values, global int *sums, global atomic_int *done, global int *total) {
    int own = work_group_reduce_add(values[get_global_id(0)]);
    if (get_local_id(0) != 0)
        return;
    sums[get_group_id(0)] = own;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, SCOPE);
    if (atomic_fetch_add_explicit(done, 1, memory_order_relaxed, memory_scope_device) < get_num_groups(0) - 1)
        return;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, SCOPE);
    int all = 0;
    for (int group = 0; group < get_num_groups(0); group++)
        all += sums[group];
    *total = all;
}
