// Spinning, deadlocks, endless loops, and the controls that change how work-items run.

// DEFINE: %{check} = picket check %s --options=-cl-std=CL3.0 -a flag=int:zeros:4 -a data=zeros:64 --print data
// DEFINE: %{groups} = %{check} --global 256 --local 64 --kernel
// DEFINE: %{group} = %{check} --global 64 --local 64 --kernel

#define KERNEL(name) kernel void name(global atomic_int *flag, global int *data)
#define ID get_global_id(0)

// A counter of attempts and a pause that grows do not hide that nothing changes.
// RUN: not %{groups} backs_off 2>&1 | FileCheck %s --check-prefix=DEADLOCK
KERNEL(backs_off) {
  int attempts = 0, pause = 1;
  // DEADLOCK: progress.cl:[[#@LINE+2]]:34: error: no work-item can change the value that this loop waits for [deadlock]
  // DEADLOCK: work-item 0 of group 1 spins here, with 2 more
  while (get_local_id(0) == 0 && atomic_exchange(flag, 1)) {
    attempts++;
    for (int i = 0; i < pause; i++) {}
    pause = min(2 * pause, 64);
  }
  if (ID == 0)
    *data = attempts;
}

// A loop that gives up is no deadlock.
// RUN: %{group} gives_up 2>&1 | FileCheck %s --check-prefix=GIVES-UP
// GIVES-UP: data = 5000 5000
KERNEL(gives_up) {
  int attempts = 0;
  while (!atomic_load(flag) && ++attempts < 5000) {}
  data[ID] = attempts;
}

// A whole group may wait for an earlier one, with a barrier in the loop.
// RUN: %{groups} in_turn --strict --seed 1 2>&1 | FileCheck %s --check-prefix=IN-TURN
// RUN: %{groups} in_turn --strict --seed 2 2>&1 | FileCheck %s --check-prefix=IN-TURN
// IN-TURN: data = 1234 1234
KERNEL(in_turn) {
  local int turn;
  do {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
      turn = atomic_load(flag);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  } while (turn != get_group_id(0));
  data[get_local_id(0)] = 10 * data[get_local_id(0)] + get_group_id(0) + 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0)
    atomic_fetch_add(flag, 1);
}

// What no device promises runs, with a warning.
// RUN: %{groups} grid_barrier 2>&1 | FileCheck %s --check-prefix=GRID
// GRID: warning: a group waits for a later one that has not started [progress-assumption]
KERNEL(grid_barrier) {
  if (get_local_id(0) == 0)
    for (atomic_fetch_add(flag, 1); atomic_load(flag) < get_num_groups(0);) {}
}

// RUN: %{group} lanes_wait 2>&1 | FileCheck %s --check-prefix=LANES
// RUN: %{group} lanes_wait --assume-lockstep 2>&1 | FileCheck %s --check-prefix=LANES
// LANES: warning: lanes of one sub-group wait for each other [progress-assumption]
KERNEL(lanes_wait) {
  while (ID == 0 && !atomic_load(flag)) {}
  if (ID == 1)
    atomic_store(flag, 1);
}

// A lock that is given back inside the loop that takes it is safe in lockstep.
// RUN: %{groups} safe_lock --strict 2>&1 | FileCheck %s --check-prefix=LOCK
// LOCK: data = 256 0
KERNEL(safe_lock) {
  for (bool done = false; !done;)
    if (!atomic_exchange(flag, 1)) {
      *data += 1;
      atomic_store(flag, 0);
      done = true;
    }
}

// RUN: not %{group} endless --step-limit 100000 2>&1 | FileCheck %s --check-prefix=ENDLESS
KERNEL(endless) {
  // ENDLESS: progress.cl:[[#@LINE+1]]:3: error: group 0 has not ended after 100,000 loop iterations [step-limit]
  for (uint i = 1; i != 0; i += 2)
    data[ID] += 1;
}

// A seed changes who wins, and one seed always gives one result.
// RUN: %{group} tickets --seed 0 > %t.0
// RUN: %{group} tickets --seed 7 > %t.7
// RUN: %{group} tickets --seed 7 | diff - %t.7
// RUN: not diff -q %t.0 %t.7
KERNEL(tickets) { data[ID] = atomic_fetch_add(flag, 1); }

// Lockstep is really run, so the sum is right. It holds only within a sub-group.
// RUN: not %{group} warp_sum 2>&1 | FileCheck %s --check-prefix=RELIES
// RUN: %{group} warp_sum --assume-lockstep 2>&1 | FileCheck %s --check-prefix=LOCKSTEP
// RUN: not %{group} warp_sum --assume-lockstep --sub-group-size 16 2>&1 | FileCheck %s --check-prefix=NARROW
// RELIES:   [lockstep-assumption]
// LOCKSTEP: data = 2016 0
// NARROW:   [no-synchronization]
KERNEL(warp_sum) {
  volatile local int tree[64];
  tree[ID] = ID;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int stride = 32; ID < 32 && stride > 0; stride /= 2)
    tree[ID] += tree[ID + stride];
  if (ID == 0)
    *data = tree[0];
}

// Lanes that take different ways meet again before the next operation on all that reach it.
// RUN: %{group} rejoin --strict --sub-group-size 64 2>&1 | FileCheck %s --check-prefix=REJOIN
// REJOIN: data = 6400 6432 6464 6400 6432 6464
KERNEL(rejoin) {
  int count = 0;
  for (int i = 0; i < ID % 3; i++)
    count += sub_group_non_uniform_reduce_add(1) > 0 ? 32 : 0;
  data[ID] = 100 * sub_group_non_uniform_reduce_add(1) + count;
}

// RUN: not %{group} uneven_broadcast 2>&1 | FileCheck %s --check-prefix=BROADCAST
// BROADCAST: a broadcast is not from one work-item [invalid-collective]
KERNEL(uneven_broadcast) { data[ID] = work_group_broadcast((int)ID, ID / 32); }

// RUN: not %{group} partial_copy 2>&1 | FileCheck %s --check-prefix=COPY
// COPY: only a part of group 0 calls this asynchronous copy [invalid-collective]
KERNEL(partial_copy) {
  local int tile[64];
  if (ID == 0) {
    event_t copied = async_work_group_copy(tile, data, 64, 0);
    wait_group_events(1, &copied);
  }
}
