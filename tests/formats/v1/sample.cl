// The source of the stored modules beside it, which are never made again. It uses the numbers of kernel IR's
// queries, atomics, collectives, scopes and orders, so that a change of their meaning shows.
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

constant int primes[] = {2, 3, 5, 7};

__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int *out) {
  local atomic_int bins[8];
  local int first[4];
  int i = get_local_id(0), lane = get_sub_group_local_id(), x = 3 - i;
  if (i < 8)
    atomic_init(&bins[i], i == 2 ? -1 : 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_fetch_add_explicit(&bins[0], i, memory_order_relaxed, memory_scope_work_group);
  atomic_fetch_sub_explicit(&bins[1], i, memory_order_acq_rel, memory_scope_work_group);
  atomic_fetch_and(&bins[2], ~(1 << i));
  atomic_fetch_or(&bins[3], i);
  atomic_fetch_xor(&bins[4], i * i * i);
  atomic_fetch_min(&bins[5], x);
  atomic_fetch_max(&bins[6], x);
  int unset = 0;
  atomic_compare_exchange_strong(&bins[7], &unset, 9);
  if (i < 4)
    first[i] = primes[i];
  atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_release, memory_scope_work_group);
  barrier(CLK_LOCAL_MEM_FENCE);

  int values[] = {atomic_load(&bins[0]), atomic_load(&bins[1]), atomic_load(&bins[2]), atomic_load(&bins[3]),
                  atomic_load(&bins[4]), atomic_load(&bins[5]), atomic_load(&bins[6]), atomic_load(&bins[7]),
                  get_global_id(0), get_local_id(0), get_group_id(0), get_global_size(0), get_local_size(0),
                  get_num_groups(0), get_global_offset(0), get_work_dim(), lane, get_sub_group_id(),
                  get_sub_group_size(), get_num_sub_groups(), sub_group_shuffle(i, 7 - lane),
                  work_group_broadcast(x, 5), sub_group_any(i == 3), sub_group_all(i > 3),
                  sub_group_ballot(i % 3 == 0).x, work_group_reduce_min(x), work_group_reduce_max((uint)x),
                  sub_group_scan_inclusive_add(i), work_group_scan_exclusive_add(i), first[i % 4],
                  rint(exp2((float)i)), get_fence(out) == CLK_GLOBAL_MEM_FENCE};
  if (get_global_id(0) == 45)
    for (int n = 0; n < 32; ++n)
      out[n] = values[n];
}
