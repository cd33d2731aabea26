// The running sum within each work-group: sub-groups scan their lanes, then add the totals of those before.
kernel void scan(global const int *in, global int *out) {
    local int totals[256];
    int i = get_global_id(0);

    int sum = sub_group_scan_inclusive_add(in[i]);
    if (get_sub_group_local_id() == get_sub_group_size() - 1)
        totals[get_sub_group_id()] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int before = 0; before < get_sub_group_id(); before++)
        sum += totals[before];
    out[i] = sum;
}
