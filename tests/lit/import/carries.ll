; LLVM's back end writes OpIAddCarry, OpISubBorrow and OpUMulExtended for these.
; RUN: llc -O0 -filetype=obj %s -o %t.spv
; RUN: picket run %t.spv --device cpu --global 1 -a 0=uint:zeros:6 -a 1=uint:0xfffffffe -a 2=uint:3 | FileCheck %s --check-prefix=LARGE
; RUN: picket run %t.spv --device cpu --global 1 -a 0=uint:zeros:6 -a 1=uint:2 -a 2=uint:3 | FileCheck %s --check-prefix=SMALL
; LARGE: = 1 1 4294967291 0 4294967290 1{{$}}
; SMALL: = 5 0 4294967295 1 6 0{{$}}

target triple = "spirv64-unknown-unknown"

define spir_func void @put(ptr addrspace(1) %out, i32 %index, i32 %value, i1 %flag) {
  %first = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %value, ptr addrspace(1) %first
  %second = getelementptr i32, ptr addrspace(1) %first, i32 1
  %wide = zext i1 %flag to i32
  store i32 %wide, ptr addrspace(1) %second
  ret void
}

define spir_kernel void @carries(ptr addrspace(1) %out, i32 %a, i32 %b) {
  %add = call {i32, i1} @llvm.uadd.with.overflow.i32(i32 %a, i32 %b)
  %sum = extractvalue {i32, i1} %add, 0
  %carry = extractvalue {i32, i1} %add, 1
  call spir_func void @put(ptr addrspace(1) %out, i32 0, i32 %sum, i1 %carry)
  %sub = call {i32, i1} @llvm.usub.with.overflow.i32(i32 %a, i32 %b)
  %difference = extractvalue {i32, i1} %sub, 0
  %borrow = extractvalue {i32, i1} %sub, 1
  call spir_func void @put(ptr addrspace(1) %out, i32 2, i32 %difference, i1 %borrow)
  %mul = call {i32, i1} @llvm.umul.with.overflow.i32(i32 %a, i32 %b)
  %product = extractvalue {i32, i1} %mul, 0
  %overflow = extractvalue {i32, i1} %mul, 1
  call spir_func void @put(ptr addrspace(1) %out, i32 4, i32 %product, i1 %overflow)
  ret void
}
