; RUN: picket-opt %s --lower-group-operations | FileCheck %s

declare float @picket.collective.f32(i32, i32, i32, float, i32, i32) convergent
declare i64 @picket.async_copy.p3.p1(ptr addrspace(3), ptr addrspace(1), i64, i64, i64, i64, i64) convergent
declare void @picket.wait_copy(i64) convergent

; Two collectives share their local memory, and need two barriers each.
; CHECK: @group.totals = internal addrspace(3) global [128 x float]
; CHECK-NOT: @group.totals.{{.*}} =
; CHECK-LABEL: @scan_and_reduce(
; CHECK-COUNT-4: call void @picket.barrier(i32 0, i32 2, i32 1,
; CHECK-NOT: call void @picket.barrier
define spir_kernel void @scan_and_reduce(float %x) {
  %scanned = call float @picket.collective.f32(i32 7, i32 0, i32 1, float %x, i32 0, i32 0)
  call float @picket.collective.f32(i32 6, i32 0, i32 4, float %scanned, i32 0, i32 0)
  ret void
}

; A sub-group that returns leaves the identity behind, and nobody waits for it.
; CHECK-LABEL: @alive_minimum(
; CHECK: store float 0x7FF0000000000000
; CHECK: br i1 %leave
; CHECK-COUNT-2: call void @picket.barrier(i32 1,
; CHECK: store float 0x7FF0000000000000
define spir_kernel void @alive_minimum(float %x, i1 %leave) {
  br i1 %leave, label %done, label %stay
stay:
  call float @picket.collective.f32(i32 6, i32 1, i32 3, float %x, i32 0, i32 0)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @copy(
; CHECK: load <4 x i32>, ptr addrspace(1) {{.*}} align 16
; CHECK-NEXT: store <4 x i32> {{.*}} ptr addrspace(3)
; CHECK: call void @picket.barrier(i32 0, i32 2, i32 3,
define spir_kernel void @copy(ptr addrspace(3) %to, ptr addrspace(1) %from, i64 %n) {
  %event = call i64 @picket.async_copy.p3.p1(ptr addrspace(3) %to, ptr addrspace(1) %from, i64 16, i64 %n, i64 1, i64 2, i64 0)
  call void @picket.wait_copy(i64 %event)
  ret void
}
