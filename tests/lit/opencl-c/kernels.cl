// A kernel holds its own code, and one that calls it calls a copy. An event may pass through any function.
// RUN: picket compile %s --emit kernel-ir | FileCheck %s --implicit-check-not='target("spirv' --implicit-check-not='{{^define.*unused}}'

event_t fetch(local int *to, global int *from, event_t earlier) { return async_work_group_copy(to, from, 4, earlier); }

int missing(void);
int unused(void) { return missing(); }

// CHECK: define {{.*}} spir_kernel void @inner({{.*}} !reqd_work_group_size
// CHECK: call spir_func ptr @fetch(
kernel __attribute__((reqd_work_group_size(4, 1, 1))) void inner(global int *data, local int *tile) {
  event_t events[2] = {fetch(tile, data, 0), fetch(tile + 4, data, 0)};
  wait_group_events(data[0], events);
}

// CHECK: define {{.*}} spir_kernel void @outer(
// CHECK: call spir_func void [[COPY:@[^(]+]](
// CHECK: define internal spir_func void [[COPY]](
kernel void outer(global int *data, local int *tile) { inner(data, tile); }
