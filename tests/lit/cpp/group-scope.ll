; RUN: split-file %s %t
; RUN: picket-opt %t/tree.ll --lower-group-scope | FileCheck %s --check-prefix=TREE
; RUN: picket-opt %t/overwrite.ll --lower-group-scope | FileCheck %s --check-prefix=OVERWRITE

; A loop counter that the work-items only read stays a register, so each step has one barrier and no leader.
; TREE-NOT: addrspace(3)
; TREE: phi i32 [ 128
; TREE-NOT: @picket.query
; TREE: call void @picket.barrier(i32 1, i32 2, i32 3
; TREE: store i32
; TREE-NOT: call void @picket.barrier

; A variable that a work-item may write is shared. The leader waits before it overwrites it, and its whole loop
; runs under one test. What it loads reaches the others through local memory.
; OVERWRITE-DAG: @temporary = internal addrspace(3) global i32 undef
; OVERWRITE-DAG: @handover = internal addrspace(3) global i32 undef
; OVERWRITE: store i32 1, {{.*}}@temporary
; OVERWRITE: call void @picket.barrier
; OVERWRITE-NOT: call void @picket.barrier
; OVERWRITE: load i32, {{.*}}@temporary
; OVERWRITE-NOT: call void @picket.barrier
; OVERWRITE: store i32 %i, {{.*}}@temporary
; OVERWRITE-NOT: call void @picket.barrier
; OVERWRITE: store i32 %seen, {{.*}}@handover
; OVERWRITE: call void @picket.barrier
; OVERWRITE: load i32, {{.*}}@handover
; OVERWRITE-NOT: call void @picket.barrier

;--- tree.ll
declare void @picket.cpp.group_scope()
declare void @picket.cpp.item_scope()

define internal void @body(ptr %step, ptr %out) {
  call void @picket.cpp.item_scope()
  %value = load i32, ptr %step
  store i32 %value, ptr %out
  ret void
}

define spir_kernel void @kernel(ptr %out) {
  %step = alloca i32
  call void @picket.cpp.group_scope()
  store i32 128, ptr %step
  br label %loop
loop:
  call void @body(ptr %step, ptr %out)
  %old = load i32, ptr %step
  %new = lshr i32 %old, 1
  store i32 %new, ptr %step
  %more = icmp ne i32 %new, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

;--- overwrite.ll
declare void @picket.cpp.group_scope()
declare void @picket.cpp.item_scope()

define internal void @body(ptr %target, i32 %value) {
  call void @picket.cpp.item_scope()
  store i32 %value, ptr %target
  ret void
}

define spir_kernel void @kernel(ptr %out) {
entry:
  %shared = alloca i32
  call void @picket.cpp.group_scope()
  call void @body(ptr %shared, i32 1)
  %seen = load i32, ptr %shared
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %shared
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %seen
  br i1 %more, label %loop, label %done
done:
  call void @body(ptr %out, i32 %seen)
  ret void
}
