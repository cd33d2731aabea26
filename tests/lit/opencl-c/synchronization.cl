// Each of OpenCL's barriers, fences and atomics has the operands that the model gives it, and the user's line.
// RUN: picket compile %s --options=-cl-std=CL3.0 --emit kernel-ir | FileCheck %s --implicit-check-not='MAXFLOA{{T}}'

// CHECK-LABEL: @barriers(
kernel void barriers() {
  // CHECK: @picket.barrier(i32 0, i32 2, i32 0, i32 0), !dbg [[FIRST:![0-9]+]]
  barrier(0);
  // CHECK: @picket.barrier(i32 0, i32 3, i32 3, i32 0)
  work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE | CLK_IMAGE_MEM_FENCE, memory_scope_device);
  // CHECK: @picket.barrier(i32 1, i32 2, i32 1, i32 0)
  work_group_barrier_alive_onlyEXT(CLK_LOCAL_MEM_FENCE);
  // CHECK: @picket.barrier(i32 1, i32 4, i32 2, i32 0)
  work_group_barrier_alive_onlyEXT(CLK_GLOBAL_MEM_FENCE, memory_scope_all_devices);
  // CHECK: @picket.barrier(i32 2, i32 1, i32 1, i32 0)
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  // CHECK: @picket.fence(i32 3, i32 2, i32 2)
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  // CHECK: @picket.fence(i32 1, i32 2, i32 1)
  read_mem_fence(CLK_LOCAL_MEM_FENCE);
  // CHECK: @picket.fence(i32 2, i32 2, i32 1)
  write_mem_fence(CLK_LOCAL_MEM_FENCE);
  // CHECK: @picket.fence(i32 4, i32 1, i32 2)
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_sub_group);
}

// CHECK-LABEL: @atomics(
kernel void atomics(global uint *old, local atomic_long *wide, global atomic_float *real) {
  // CHECK: @picket.atomic.i32.p1(i32 11, i32 0, i32 0, i32 3, ptr addrspace(1) %{{.*}}, i32 7, i32 0)
  atomic_min(old, 7u);
  // CHECK: @picket.atomic.i32.p1(i32 3, i32 0, i32 0, i32 3, ptr addrspace(1) %{{.*}}, i32 2, i32 1)
  atomic_cmpxchg(old, 1u, 2u);
  // CHECK: @picket.atomic.i64.p3(i32 9, i32 4, i32 0, i32 3, ptr addrspace(3) %{{.*}}, i64 7, i64 0)
  atomic_fetch_min(wide, 7);
  // CHECK: @picket.atomic.f32.p1(i32 4, i32 2, i32 0, i32 2,
  atomic_fetch_add_explicit(real, 1, memory_order_release, memory_scope_work_group);
  // Memory that others can see is written only if the exchange fails.
  // CHECK: @picket.atomic.f32.p1(i32 3, i32 3, i32 1, i32 3,
  // CHECK: br i1
  // CHECK: store float
  atomic_compare_exchange_weak_explicit(real, (global float *)old, 1, memory_order_acq_rel, memory_order_acquire);
}

// CHECK: [[FIRST]] = !DILocation(line: 7, column: 3,
