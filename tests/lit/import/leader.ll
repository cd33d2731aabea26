; A leader stores to an internal shared variable and all load it after the barrier. The producer claims that
; nothing on the way touches memory or synchronizes.

; DEFINE: %{launch} = --grid 2 --block 40 -a out=int:zeros:80 -a value=7
; RUN: picket run %s --device cpu %{launch} | FileCheck %s
; RUN: picket run %s --device check %{launch} 2>&1 | FileCheck %s --implicit-check-not=error
; RUN: %if gpu %{ picket run %s --device cuda %{launch} | FileCheck %s %}
; CHECK: out ={{( 7){40}( 8){40}$}}

; RUN: picket compile %s --device cuda --emit ir | FileCheck %s --check-prefix=OPTIMIZED
; OPTIMIZED-NOT: load {{.*}}addrspace(3)
; OPTIMIZED: store {{.*}}addrspace(3)
; OPTIMIZED-NOT: load {{.*}}addrspace(3)
; OPTIMIZED: call {{.*}}bar
; OPTIMIZED: load {{.*}}addrspace(3)

target triple = "nvptx64-nvidia-cuda"

@shared = internal addrspace(3) global i32 zeroinitializer

define internal void @sync_threads() memory(none) nosync nocallback nounwind willreturn {
  call void @llvm.nvvm.barrier0()
  ret void
}

define void @leader(ptr noalias %out, i32 %value) nosync {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %leads = icmp eq i32 %thread, 0
  br i1 %leads, label %lead, label %meet
lead:
  %sum = add i32 %value, %block
  store i32 %sum, ptr addrspacecast (ptr addrspace(3) @shared to ptr)
  br label %meet
meet:
  call void @sync_threads() memory(none) nosync
  %seen = load i32, ptr addrspace(3) @shared
  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %first = mul i32 %block, %size
  %index = add i32 %first, %thread
  %slot = getelementptr i32, ptr %out, i32 %index
  store i32 %seen, ptr %slot
  ret void
}

declare void @llvm.nvvm.barrier0()

!nvvm.annotations = !{!0}
!0 = !{ptr @leader, !"kernel", i32 1}
