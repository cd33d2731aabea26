// The rules of happens-before, each with a kernel that keeps it and one that does not. The litmus cases hold more.

// DEFINE: %{check} = picket check %s --options=-cl-std=CL3.0 --strict -a flag=int:zeros:4 -a data=zeros:512
// DEFINE: %{groups} = %{check} --global 192 --local 64 --kernel
// DEFINE: %{group} = %{check} --global 64 --local 64 --kernel

#define KERNEL(name) kernel void name(global atomic_int *flag, global int *data)
#define STORE(at, value, order, scope) atomic_store_explicit(at, value, memory_order_##order, memory_scope_##scope)
#define LOAD(at, order, scope) atomic_load_explicit(at, memory_order_##order, memory_scope_##scope)
#define ADD(at, order, scope) atomic_fetch_add_explicit(at, 1, memory_order_##order, memory_scope_##scope)
#define FENCE(spaces, order, scope) atomic_work_item_fence(spaces, memory_order_##order, memory_scope_##scope)
#define BOTH (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define ID get_global_id(0)
#define LID get_local_id(0)

// The two scopes need not be equal, but each must include the other's work-item.
// RUN: %{group} unequal_scopes -DREADER=40
// RUN: not %{groups} unequal_scopes -DREADER=70 2>&1 | FileCheck %s --check-prefix=UNEQUAL
#ifdef READER
KERNEL(unequal_scopes) {
  if (ID == 0) {
    *data = 1;
    STORE(flag, 1, release, device);
  } else if (ID == READER) {
    // UNEQUAL:     data race on buffer 'data' [scope-too-narrow]
    // UNEQUAL:     order.cl:[[#@LINE+2]]:13: note: this atomic reaches only its own group
    // UNEQUAL:     use memory_scope_device
    while (!LOAD(flag, acquire, work_group)) {}
    data[1] = *data;
  }
}
#endif

// A later atomic store by the releasing work-item continues its release sequence, and a plain one does not.
// RUN: %{groups} own_store "-DAGAIN=STORE(flag, 2, relaxed, device)"
// RUN: not %{groups} own_store "-DAGAIN=*(global int *)flag = 2" 2>&1 | FileCheck %s --check-prefix=PLAIN
// PLAIN: data race on buffer 'data'
#ifdef AGAIN
KERNEL(own_store) {
  if (ID == 0) {
    *data = 1;
    STORE(flag, 1, release, device);
    AGAIN;
  } else if (ID == 64) {
    while (LOAD(flag, acquire, device) != 2) {}
    data[1] = *data;
  }
}
#endif

// A flag in local memory orders global data only between fences that name both spaces, or when it is
// sequentially consistent.
// RUN: %{group} across_spaces -DRELEASE=seq_cst -DACQUIRE=seq_cst -DSPACES=0
// RUN: %{group} across_spaces -DRELEASE=relaxed -DACQUIRE=relaxed -DSPACES=BOTH
// RUN: not %{group} across_spaces -DRELEASE=relaxed -DACQUIRE=relaxed -DSPACES=CLK_LOCAL_MEM_FENCE 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FLAG
// RUN: not %{group} across_spaces -DRELEASE=release -DACQUIRE=acquire 2>&1 | FileCheck %s --check-prefix=SPACE
// FLAG:         [missing-fence-flag]
// FLAG-COUNT-2: add CLK_GLOBAL_MEM_FENCE
// SPACE:        [missing-release]
#ifdef RELEASE
#define EXPAND(macro, ...) macro(__VA_ARGS__)
KERNEL(across_spaces) {
  local atomic_int ready;
  if (LID == 0)
    atomic_init(&ready, 0);
  barrier(BOTH);
  if (LID == 63) {
    *data = 1;
#ifdef SPACES
    FENCE(SPACES, release, work_group);
#endif
    EXPAND(STORE, &ready, 1, RELEASE, work_group);
  } else if (LID == 0) {
    while (!EXPAND(LOAD, &ready, ACQUIRE, work_group)) {}
#ifdef SPACES
    FENCE(SPACES, acquire, work_group);
#endif
    data[1] = *data;
  }
}
#endif

// A barrier is a pair of fences at its scope.
// RUN: %{groups} wide_barrier -DSCOPE=memory_scope_device
// RUN: not %{groups} wide_barrier -DSCOPE=memory_scope_work_group 2>&1 | FileCheck %s --check-prefix=WIDE
// WIDE:         [scope-too-narrow]
// WIDE-COUNT-2: this barrier reaches only its own group
#ifdef SCOPE
KERNEL(wide_barrier) {
  local int arrived;
  data[ID] = 1;
  work_group_barrier(CLK_GLOBAL_MEM_FENCE, SCOPE);
  if (LID == 0)
    arrived = ADD(flag, relaxed, device);
  work_group_barrier(BOTH, SCOPE);
  if (arrived == 2)
    data[256 + LID] = data[LID] + data[64 + LID];
}
#endif

// Of many readers, one in the middle does not release.
// RUN: %{groups} readers -DCARELESS=-1
// RUN: not %{groups} readers -DCARELESS=77 2>&1 | FileCheck %s --check-prefix=READERS
// READERS: [missing-release]
// READERS: read by work-item 13 of group 1
#ifdef CARELESS
KERNEL(readers) {
  data[1 + ID] = *data;
  if ((ID == CARELESS ? ADD(flag, relaxed, device) : ADD(flag, acq_rel, device)) == 191)
    *data = 1;
}
#endif

// The readers of other sub-groups are not forgotten behind those that a sub-group barrier orders.
// RUN: not %{group} far_reader 2>&1 | FileCheck %s --check-prefix=FAR
// FAR: [no-synchronization]
// FAR: this barrier joins only the lanes of one sub-group
KERNEL(far_reader) {
  data[1 + ID] = *data;
  sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
  if (ID == 40)
    *data = 1;
}

// Writes of one value are only a warning.
// RUN: picket check %s --options=-cl-std=CL3.0 -a flag=int:zeros:4 -a data=zeros:4 --global 64 \
// RUN:   --kernel one_value 2>&1 | FileCheck %s --check-prefix=SAME
// RUN: not %{group} one_value
// SAME: warning: data race on buffer 'data', whose writes store the same value
// SAME: no findings and 1 warning in 1 launch
KERNEL(one_value) { *data = 7; }

// That warning does not hide a race with a later write of another value.
// RUN: not %{groups} then_another 2>&1 | FileCheck %s --check-prefix=ANOTHER
// ANOTHER: error: data race on buffer 'data' [no-synchronization]
KERNEL(then_another) {
  if (LID == 0)
    *data = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (ID == 129)
    *data = 2;
}

// No order on the atomics can make them wait for a counter that one group sets to zero.
// RUN: not %{groups} late_zero 2>&1 | FileCheck %s --check-prefix=ZERO
// ZERO: error: data race on buffer 'flag' [no-synchronization]
KERNEL(late_zero) {
  if (ID == 0)
    atomic_init(flag, 0);
  barrier(CLK_GLOBAL_MEM_FENCE);
  atomic_fetch_add(flag, 1);
}

// Work-items may use different components of one vector.
// RUN: %{group} components
KERNEL(components) {
  global int4 *vectors = (global int4 *)data + LID / 3;
  if (LID % 3 == 0)
    vectors->x += 1;
  else if (LID % 3 == 1)
    vectors->y = 2;
  else
    vectors->zw = (int2)(3, 4);
}

// Only what happens before every call happens before a copy, and a barrier does not wait for it.
// RUN: %{group} copy_out -DBEFORE=CLK_LOCAL_MEM_FENCE -DWAIT=1
// RUN: not %{group} copy_out -DBEFORE=0 -DWAIT=1 2>&1 | FileCheck %s --check-prefix=BEFORE
// RUN: not %{group} copy_out -DBEFORE=CLK_LOCAL_MEM_FENCE -DWAIT=0 2>&1 | FileCheck %s --check-prefix=WAIT
// BEFORE: error: data race on local array 'tile' [missing-fence-flag]
// WAIT:   error: data race on local array 'tile' [no-synchronization]
// WAIT:   read by this asynchronous copy
#ifdef WAIT
KERNEL(copy_out) {
  local int tile[64];
  for (int round = 0; round < 3; round++) {
    tile[LID] = round;
    barrier(BEFORE);
    event_t copied = async_work_group_copy(data + 64 * round, tile, 64, 0);
    if (WAIT)
      wait_group_events(1, &copied);
    else
      barrier(BOTH);
  }
}
#endif
