; RUN: split-file %s %t
; RUN: picket-opt %t/two.ll --keep-only-kernel=kept --inline-everything --lower-atomic-calls \
; RUN:   | FileCheck %t/two.ll --implicit-check-not=other --implicit-check-not=@helper
; RUN: not picket-opt %t/recursive.ll --inline-everything 2>&1 | FileCheck %t/recursive.ll
; RUN: %python %t/doubling.py > %t/doubling.ll
; RUN: not picket-opt %t/doubling.ll --inline-everything 2>&1 | FileCheck %t/doubling.py

;--- two.ll
; CHECK: @counter =
@counter = internal addrspace(1) global i32 0
@other_tile = internal addrspace(3) global i32 undef
@other_table = internal addrspace(2) constant i32 1

declare i32 @picket.atomic.i32.p1(i32, i32, i32, i32, ptr addrspace(1), i32, i32)

define void @helper(ptr addrspace(1) %p, i32 %order) noinline optnone {
  %kept = alloca i32
  store i32 %order, ptr %kept
  %loaded = load i32, ptr %kept
  call i32 @picket.atomic.i32.p1(i32 4, i32 %loaded, i32 0, i32 2, ptr addrspace(1) %p, i32 1, i32 0)
  ret void
}

; An order that passes through a helper's variable is a constant again.
; CHECK: @kept(
; CHECK-NEXT: atomicrmw add {{.*}} syncscope("workgroup") release
define spir_kernel void @kept(ptr addrspace(1) %p) {
  call void @helper(ptr addrspace(1) %p, i32 2)
  ret void
}

define spir_kernel void @other() {
  %value = load i32, ptr addrspace(2) @other_table
  store i32 %value, ptr addrspace(3) @other_tile
  ret void
}

;--- recursive.ll
; CHECK: 'again' is recursive
define void @again() {
  call void @again()
  ret void
}

;--- doubling.py
# CHECK: has more than 2000000 instructions once its calls are inlined
print("define void @f0() { ret void }")
for n in range(1, 80):
    print(f"define void @f{n}() {{ call void @f{n - 1}() call void @f{n - 1}() ret void }}")
