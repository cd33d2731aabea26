// The warnings of every build. Each kernel without a CHECK line is correct, and must get none.

// RUN: picket compile %s --options=-cl-std=CL3.0 --emit kernel-ir 2>&1 > /dev/null \
// RUN:   | FileCheck %s --implicit-check-not=warning:
// RUN: picket compile %s --options="-cl-std=CL3.0 -w" --emit kernel-ir 2>&1 > /dev/null | count 0

#define LID (int)get_local_id(0)
#define ID (int)get_global_id(0)

kernel void histogram(global const int *keys, global int *bins) {
  local int counts[256];
  counts[LID] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&counts[keys[ID]]);
  // CHECK: warnings.cl:[[#@LINE+3]]:3: warning: this barrier does not order local memory{{.*}}; add CLK_LOCAL_MEM_FENCE
  // CHECK: warnings.cl:[[#@LINE-2]]:3: note: written here
  // CHECK: warnings.cl:[[#@LINE+2]]:26: note: and read here through another index
  barrier(0);
  atomic_add(&bins[LID], counts[LID]);
}

kernel void neighbour(global int *data, global int *out) {
  data[ID] = 1;
  // CHECK: warnings.cl:[[#@LINE+1]]:3: warning: this barrier does not order global memory
  barrier(CLK_LOCAL_MEM_FENCE);
  out[ID] = LID > 0 ? data[ID - 1] : 0;
}

kernel void own_elements(global float *y, int n) {
  for (int i = LID; i < n; i += 64)
    y[i] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j = LID; j < n; j += 64)
    y[j] *= y[j + n];
}

kernel void leader_alone(global int *data, int leader) {
  local int kept;
  if (LID == leader)
    kept = data[0] = 1;
  barrier(0);
  if (LID == leader)
    data[1] = kept + data[0];
}

void order(void) { barrier(CLK_LOCAL_MEM_FENCE); }

kernel void ordered_by_a_helper(global int *out) {
  local int tile[64];
  tile[LID] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  order();
  out[ID] = tile[63 - LID];
}

kernel void returns(global int *data, int n) {
  if (ID >= n)
    return;
  // CHECK: warnings.cl:[[#@LINE+2]]:3: warning: some work-items may have returned before this barrier
  // CHECK: warnings.cl:[[#@LINE-3]]:{{.*}} note: whether a work-item returns depends on its id here
  order();
}

kernel void whole_groups_return(global int *data, int n) {
  if (get_group_id(0) >= n || ID - LID >= n || ID / 64 >= n || data[0])
    return;
  order();
}

kernel void excused(global int *data, int n) {
  order();
  if (ID >= n)
    return;
  work_group_barrier_alive_onlyEXT(CLK_LOCAL_MEM_FENCE);
}
