// The Khronos translator wraps each kernel in an entry point, and one kernel may call the function of another.
// REQUIRES: clang-15, llvm-spirv-15
// RUN: clang-15 -target spir64 -cl-std=CL3.0 -O0 -c -emit-llvm %s -o %t.bc && llvm-spirv-15 %t.bc -o %t.spv
// RUN: picket run --device cpu %t.spv --kernel twice --global 2 --local 2 -a 0=int:5,9 | FileCheck %s
// CHECK: = 7 11{{$}}
// RUN: not picket run --device cpu %t.spv --kernel once --global 2 --local 1 -a 0=int:5,9 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SIZE
// SIZE: requires groups of 2

__attribute__((reqd_work_group_size(2, 1, 1)))
kernel void once(global int *out) { ++out[get_global_id(0)]; }

kernel void twice(global int *out) {
    once(out);
    once(out);
}
