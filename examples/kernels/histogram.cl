// Each group counts its keys in local memory, then adds its counts to the global bins.
// Build with -DFLAGS=0 and the barriers still wait but order no memory, which `picket check` reports.
#ifndef FLAGS
#define FLAGS CLK_LOCAL_MEM_FENCE
#endif
#define BINS 256

kernel void histogram(global const int *keys, global int *bins, int n) {
    local int counts[BINS];
    int lid = get_local_id(0), size = get_local_size(0);

    for (int bin = lid; bin < BINS; bin += size)
        counts[bin] = 0;
    barrier(FLAGS);

    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&counts[keys[i]]);
    barrier(FLAGS);

    for (int bin = lid; bin < BINS; bin += size)
        if (counts[bin] != 0)
            atomic_add(&bins[bin], counts[bin]);
}
