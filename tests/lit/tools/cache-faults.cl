// A cache that is full, or whose writer was killed, costs only time. A limit on the size of files brings about
// both: it fails the write if its signal is ignored, and else kills the process in the middle of it.
// DEFINE: %{run} = env PICKET_DEBUG= PICKET_CACHE=%t picket run %s --device cpu --global 4 --local 2 -a out=zeros:4
// CHECK: out = 0 1 0 1

// RUN: rm -rf %t
// RUN: sh -c 'trap "" XFSZ; ulimit -f 1; %{run}' | FileCheck %s
// RUN: find %t -type f -name '*.*' | count 0

// RUN: sh -c 'ulimit -f 1; %{run}; kill -l $?' | grep XFSZ
// RUN: find %t -type f -name '*.*' | count 1
// RUN: %{run} | FileCheck %s
// RUN: %{run} | FileCheck %s

// Not even root can write here.
// RUN: env PICKET_DEBUG= PICKET_CACHE=/proc/self picket run %s --device cpu --global 4 --local 2 -a out=zeros:4 \
// RUN:   | FileCheck %s
kernel void k(global int *out) { out[get_global_id(0)] = get_local_id(0); }
