// An alive-only barrier costs nothing unless some work-items, and not all, can return before it.
// RUN: picket compile %s -k whole -DWAIT=barrier --emit asm -o %t.plain
// RUN: picket compile %s -k whole -DWAIT=work_group_barrier_alive_onlyEXT --emit asm -o %t.alive
// RUN: diff %t.plain %t.alive
// RUN: picket compile %s -DWAIT=work_group_barrier_alive_onlyEXT | FileCheck %s

kernel void whole(global int *data, local int *tile, int rounds) {
  if (data[get_group_id(0)] < 0)
    return;
  int i = get_local_id(0), value = i;
  for (int round = 0; round < rounds; ++round) {
    tile[i] = value;
    // CHECK-DAG: alive-only.cl:[[@LINE+1]]:{{.*}}barrier needs no mask
    WAIT(CLK_LOCAL_MEM_FENCE);
    value += tile[255 - i];
    // CHECK-DAG: alive-only.cl:[[@LINE+1]]:{{.*}}barrier needs no mask
    WAIT(CLK_LOCAL_MEM_FENCE);
  }
  data[1000 + get_global_id(0)] = value;
}

kernel void part(global int *data, local int *tile, int n) {
  int i = get_local_id(0);
  tile[i] = 0;
  // CHECK-DAG: alive-only.cl:[[@LINE+1]]:{{.*}}barrier needs no mask
  WAIT(CLK_LOCAL_MEM_FENCE);
  if (i >= n)
    return;
  tile[i] = i;
  // CHECK-DAG: alive-only.cl:[[@LINE+1]]:{{.*}}barrier needs a mask
  WAIT(CLK_LOCAL_MEM_FENCE);
  data[i] = tile[n - 1 - i];
}
