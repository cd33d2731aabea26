; The optimizer moves, merges and drops no access across a barrier or fence, and copies no barrier.
; RUN: picket-opt %s --inline-everything --lower-atomic-calls --optimize | FileCheck %s
; RUN: picket-opt %s --inline-everything --lower-atomic-calls --optimize-for-vectorizer | FileCheck %s

target triple = "spir64-unknown-unknown"

@shared = internal addrspace(3) global i32 undef

declare i64 @picket.query(i32, i32)
declare void @picket.barrier(i32, i32, i32, i32) convergent nounwind
declare void @picket.fence(i32, i32, i32) convergent nounwind
declare i32 @picket.atomic.i32.p1(i32, i32, i32, i32, ptr addrspace(1), i32, i32) nounwind
declare i32 @picket.collective.i32(i32, i32, i32, i32, i32, i32) convergent nounwind

define internal void @wait() noinline optnone {
  call void @picket.barrier(i32 0, i32 2, i32 3, i32 0)
  ret void
}

; GVN would like to load in the branch that does not store.
; CHECK-LABEL: @leader_shares(
; CHECK-NOT: load
; CHECK: store i32 7, ptr addrspace(3) @shared
; CHECK-NOT: load
; CHECK: call void @picket.barrier
; CHECK-NEXT: load i32, ptr addrspace(3) @shared
define spir_kernel void @leader_shares(ptr addrspace(1) %out, i1 %leader) {
  br i1 %leader, label %write, label %meet
write:
  store i32 7, ptr addrspace(3) @shared
  br label %meet
meet:
  call void @wait()
  %value = load i32, ptr addrspace(3) @shared
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; LICM neither hoists the load nor sinks the store.
; CHECK-LABEL: @loop_with_barrier(
; CHECK-NOT: load
; CHECK: phi
; CHECK: load i32, ptr addrspace(3) @shared
; CHECK: store i32 {{.*}} %out
; CHECK-NEXT: call void @picket.barrier
define spir_kernel void @loop_with_barrier(ptr addrspace(1) noalias %out, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %value = load i32, ptr addrspace(3) @shared
  store i32 %value, ptr addrspace(1) %out
  call void @wait()
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Another work-item may read the first store.
; CHECK-LABEL: @overwritten_store(
; CHECK-NEXT: store i32 1
; CHECK-NEXT: call void @picket.fence
; CHECK-NEXT: store i32 2
define spir_kernel void @overwritten_store(ptr addrspace(1) noalias %out) {
  store i32 1, ptr addrspace(1) %out
  call void @picket.fence(i32 2, i32 3, i32 2)
  store i32 2, ptr addrspace(1) %out
  ret void
}

; Jump threading would give each side of the branch a barrier of its own.
; CHECK-LABEL: @same_condition_twice(
; CHECK: call void @picket.barrier
; CHECK-NOT: call void @picket.barrier
define spir_kernel void @same_condition_twice(ptr addrspace(1) %out, i1 %c) {
entry:
  br i1 %c, label %first, label %meet
first:
  store i32 1, ptr addrspace(3) @shared
  br label %meet
meet:
  %again = phi i1 [true, %first], [false, %entry]
  call void @wait()
  br i1 %again, label %second, label %done
second:
  store i32 2, ptr addrspace(1) %out
  br label %done
done:
  ret void
}

; Merged, the two ballots would see the lanes of both branches.
; CHECK-LABEL: @ballot_in_both_branches(
; CHECK-COUNT-2: call i32 @picket.collective
define spir_kernel void @ballot_in_both_branches(ptr addrspace(1) %out, i1 %c) {
  br i1 %c, label %left, label %right
left:
  %a = call i32 @picket.collective.i32(i32 4, i32 3, i32 0, i32 1, i32 0, i32 0)
  br label %done
right:
  %b = call i32 @picket.collective.i32(i32 4, i32 3, i32 0, i32 1, i32 0, i32 0)
  br label %done
done:
  %lanes = phi i32 [%a, %left], [%b, %right]
  store i32 %lanes, ptr addrspace(1) %out
  ret void
}

define internal i32 @load_twice(ptr addrspace(1) noalias %p) {
  %before = load i32, ptr addrspace(1) %p
  call void @wait()
  %after = load i32, ptr addrspace(1) %p
  %change = sub i32 %after, %before
  ret i32 %change
}

; CHECK-LABEL: @restrict_across_barrier(ptr addrspace(1) %p,
; CHECK: load i32, ptr addrspace(1) %p
; CHECK-NEXT: call void @picket.barrier({{.*}}){{$}}
; CHECK-NEXT: load i32, ptr addrspace(1) %p
define spir_kernel void @restrict_across_barrier(ptr addrspace(1) noalias %p, ptr addrspace(1) %out) {
  %change = call i32 @load_twice(ptr addrspace(1) %p)
  store i32 %change, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @restrict_across_acquire(
; CHECK-NEXT: load i32, ptr addrspace(1) %p
; CHECK-NEXT: load atomic i32, ptr addrspace(1) %flag syncscope("device") acquire
; CHECK-NEXT: load i32, ptr addrspace(1) %p
define spir_kernel void @restrict_across_acquire(ptr addrspace(1) noalias %p, ptr addrspace(1) noalias %flag) {
  %before = load i32, ptr addrspace(1) %p
  %seen = call i32 @picket.atomic.i32.p1(i32 0, i32 1, i32 0, i32 3, ptr addrspace(1) %flag, i32 0, i32 0)
  %after = load i32, ptr addrspace(1) %p
  %change = sub i32 %after, %before
  store i32 %change, ptr addrspace(1) %flag
  ret void
}

; Without synchronization `restrict` stays, and works.
; CHECK-LABEL: @restrict_alone(ptr addrspace(1) noalias %a,
; CHECK-NOT: load
; CHECK: ret void
define spir_kernel void @restrict_alone(ptr addrspace(1) noalias %a, ptr addrspace(1) noalias %b) {
  store i32 1, ptr addrspace(1) %a
  store i32 2, ptr addrspace(1) %b
  %value = load i32, ptr addrspace(1) %a
  store i32 %value, ptr addrspace(3) @shared
  ret void
}

; CHECK-LABEL: @arguments_may_be_one_buffer(
; CHECK: store i32 2
; CHECK-NEXT: load i32, ptr addrspace(1) %a
define spir_kernel void @arguments_may_be_one_buffer(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  store i32 1, ptr addrspace(1) %a
  store i32 2, ptr addrspace(1) %b
  %value = load i32, ptr addrspace(1) %a
  store i32 %value, ptr addrspace(3) @shared
  ret void
}

; Only the leader's value is initialized, which must not make everyone the leader.
; CHECK-LABEL: @broadcast_of_partly_unwritten_value(
; CHECK: br i1 %leader
define spir_kernel void @broadcast_of_partly_unwritten_value(ptr addrspace(1) %out, i1 %leader) {
entry:
  br i1 %leader, label %take, label %meet
take:
  %ticket = call i32 @picket.atomic.i32.p1(i32 4, i32 0, i32 0, i32 3, ptr addrspace(1) %out, i32 1, i32 0)
  br label %meet
meet:
  %own = phi i32 [%ticket, %take], [undef, %entry]
  %all = call i32 @picket.collective.i32(i32 1, i32 2, i32 0, i32 noundef %own, i32 0, i32 0)
  store i32 %all, ptr addrspace(3) @shared
  ret void
}
