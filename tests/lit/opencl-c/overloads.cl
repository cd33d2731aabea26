// A program's overload of a built-in adds to the built-in's. A plain function of that name replaces them.
// RUN: picket run %s --global 1 --arg out=zeros:2 | FileCheck %s --check-prefix=ADDED
// RUN: picket run %s --global 1 --arg out=zeros:2 --options=-cl-std=CL1.2 | FileCheck %s --check-prefix=ADDED
// RUN: picket run %s --global 1 --arg out=zeros:2 -DPLAIN | FileCheck %s --check-prefix=REPLACED
// ADDED: out = 3 25
// REPLACED: out = 6 -1

#ifdef PLAIN
int max(int a, int b, int c) { return a + b + c; }
float fabs(float x) { return -0.1f; }
#else
int __attribute__((overloadable)) max(int a, int b, int c) { return max(a, max(b, c)); }
int __attribute__((overloadable)) fabs(int x) { return 0; }
#endif

kernel void k(global int *out) {
  out[0] = max(1, 3, 2);
  out[1] = 10 * fabs(-2.5f);
}
