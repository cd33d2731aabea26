; Pointers are renumbered everywhere, while allocas, byval parameters and functions stay in space 0.
; RUN: picket-opt %s --retarget-to-kernel-ir | FileCheck %s
; Going back merges two spaces, and with them their casts and overloads.
; RUN: picket-opt %s --retarget-to-kernel-ir --merge-generic-space | FileCheck %s --check-prefix=BACK

target triple = "nvptx64-nvidia-cuda"

; CHECK: target triple = "spir64-unknown-unknown"
; CHECK: %View = type { ptr addrspace(4), i32 }
%View = type { ptr, i32 }

; CHECK: @table = addrspace(2) constant i32 7
; CHECK: @text = private addrspace(1) constant
; CHECK: @view = addrspace(1) global %View { ptr addrspace(4) addrspacecast (ptr addrspace(2) @table to ptr addrspace(4))
; BACK: @view = addrspace(1) global %View { ptr addrspacecast (ptr addrspace(4) @table to ptr)
@table = addrspace(4) constant i32 7
@text = private constant [2 x i8] c"a\00"
@view = addrspace(1) global %View { ptr addrspacecast (ptr addrspace(4) @table to ptr), i32 1 }
; CHECK: @none = addrspace(1) global ptr addrspace(1) null
@none = addrspace(1) global ptr addrspace(1) addrspacecast (ptr null to ptr addrspace(1))

; CHECK-LABEL: define spir_func void @take(ptr byval(%View) %v)
define void @take(ptr byval(%View) %v) {
  %p = load ptr, ptr %v
  %old = call i32 @picket.atomic.i32.p0(i32 4, i32 0, i32 0, i32 3, ptr %p, i32 1, i32 0)
  ret void
}
; CHECK: call spir_func i32 @picket.atomic.i32.p4(

; CHECK-LABEL: define spir_kernel void @k(ptr addrspace(4) %out)
; CHECK: %slot = alloca %View
; CHECK: [[GENERIC:%.+]] = addrspacecast ptr %slot to ptr addrspace(4)
; CHECK: call void @llvm.lifetime.start.p0(ptr %slot)
; CHECK: call void @llvm.memcpy.p4.p4.i64(ptr addrspace(4) [[GENERIC]], ptr addrspace(4) %out
; CHECK: call spir_func void @take(ptr byval(%View) %slot)
; A value that is not on the stack is copied there first.
; CHECK: call void @llvm.memcpy.p0.p4.i64(ptr align 8 [[COPY:%.+]], ptr addrspace(4) align 1 %out, i64 16
; CHECK: call spir_func void @take(ptr byval(%View) [[COPY]])
; BACK-LABEL: @k(ptr %out)
; BACK-NOT: addrspacecast ptr %
; BACK-COUNT-2: call void @llvm.memcpy.p0.p0.i64(
define ptx_kernel void @k(ptr %out) {
  %slot = alloca %View
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %out, i64 16, i1 false)
  call void @take(ptr byval(%View) %slot)
  call void @take(ptr byval(%View) %out)
  store ptr @text, ptr %out
  store ptr @take, ptr %out
  ret void
}

declare i32 @picket.atomic.i32.p0(i32, i32, i32, i32, ptr, i32, i32)
