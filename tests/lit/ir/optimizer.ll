; RUN: picket-opt %s --inline-everything --optimize-for-vectorizer | FileCheck %s

target datalayout = "e-i64:64-n32:64"
target triple = "spir64-unknown-unknown"

@tile = internal addrspace(3) global [4 x i32] undef

declare void @picket.barrier(i32, i32, i32, i32) convergent nounwind

; CHECK-LABEL: @generic_pointer_gets_its_space(
; CHECK-NEXT: store i32 1, ptr addrspace(1) %out
define spir_kernel void @generic_pointer_gets_its_space(ptr addrspace(1) %out) {
  %generic = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  store i32 1, ptr addrspace(4) %generic
  ret void
}

; CHECK-LABEL: @short_loop_with_barrier_is_unrolled(
; CHECK-COUNT-4: call void @picket.barrier
; CHECK-NEXT: ret void
define spir_kernel void @short_loop_with_barrier_is_unrolled() {
entry:
  br label %head
head:
  %i = phi i32 [0, %entry], [%next, %body]
  %more = icmp slt i32 %i, 4
  br i1 %more, label %body, label %done
body:
  %slot = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  store i32 %i, ptr addrspace(3) %slot
  call void @picket.barrier(i32 0, i32 2, i32 1, i32 0)
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret void
}

; CHECK-LABEL: @counter_stays_narrow(
; CHECK: phi i32
; CHECK: store
; CHECK-NOT: store
; CHECK: br i1
define spir_kernel void @counter_stays_narrow(ptr addrspace(1) %out, i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [0, %entry], [%next, %body]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %wide = sext i32 %i to i64
  %slot = getelementptr i32, ptr addrspace(1) %out, i64 %wide
  store i32 %i, ptr addrspace(1) %slot
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret void
}
