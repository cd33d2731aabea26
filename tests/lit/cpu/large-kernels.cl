// DEFINE: %{ir} = picket compile %s --target haswell --local 64 --emit ir
// DEFINE: %{run} = picket run %s --device cpu --global 64 --local 64 -a in=range:64 -a out=zeros:64

#define TEN(x) x x x x x x x x x x
constant uint table[4] = {3, 5, 7, 11};

// A long kernel is cut into pieces. It gives the same in one piece, and whether one thread compiles it or several.
// RUN: %{ir} -k lengthy | grep 'call.*piece'
// RUN: env PICKET_DISABLE=pieces %{ir} -k lengthy | not grep 'call.*piece'
// RUN: env PICKET_DISABLE=pieces %{run} -k lengthy | grep 'out = ' > %t.whole
// RUN: env PICKET_THREADS=1 %{run} -k lengthy | grep 'out = ' | diff - %t.whole
// RUN: rm -rf %t.cache
// RUN: env PICKET_THREADS=3 PICKET_DEBUG= PICKET_CACHE=%t.cache %{run} -k lengthy | grep 'out = ' | diff - %t.whole
// RUN: env PICKET_THREADS=1 PICKET_DEBUG= PICKET_CACHE=%t.cache %{run} -k lengthy | grep 'out = ' | diff - %t.whole
kernel void lengthy(global const uint *in, global uint *out) {
  uint x = in[get_global_id(0)], y = 1;
  TEN(TEN(TEN(x = x * x + y; y ^= x >> 3; x += y * 5; y += x >> 7;)) y += table[x & 3];)
  out[get_global_id(0)] = x + y;
}

// Values that cross between pieces could outgrow a thread's stack, so many of them are kept on the heap.
// RUN: %{ir} -k crowded > %t.ll && grep 'call.*piece' %t.ll && not grep -E 'alloca \[[0-9]{5,} x i8' %t.ll
// RUN: env PICKET_DISABLE=pieces %{run} -k crowded | grep 'out = ' > %t.whole
// RUN: %{run} -k crowded | grep 'out = ' | diff - %t.whole
// RUN: env PICKET_DRAFTS=always PICKET_PIECE_SIZE=50 %{run} -k crowded | grep 'out = ' | diff - %t.whole
#define KEEP(n) uint kept##n = x = x * x + (x >> 9) + 1;
#define USE(n) x = x * 3 ^ kept##n;
#define FIVE(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4)
#define MORE(F, n) FIVE(F, n##0) FIVE(F, n##1) FIVE(F, n##2) FIVE(F, n##3) FIVE(F, n##4)
#define MANY(F, n) MORE(F, n##0) MORE(F, n##1) MORE(F, n##2) MORE(F, n##3) MORE(F, n##4)
#define MOST(F, n) MANY(F, n##0) MANY(F, n##1) MANY(F, n##2) MANY(F, n##3) MANY(F, n##4)
kernel void crowded(global const uint *in, global uint *out) {
  uint x = in[get_global_id(0)];
  MOST(KEEP, 0) MOST(KEEP, 1) MOST(KEEP, 2)
  MOST(USE, 0) MOST(USE, 1) MOST(USE, 2)
  out[get_global_id(0)] = x;
}

// They change with each turn of a spin loop, which must not hide that nothing else does.
// RUN: env PICKET_PIECE_SIZE=12 not timeout 120 picket run %s --device cpu -k stuck --global 1 -a out=zeros:1 2>&1 | grep 'is deadlocked'
#define SPIN(n) while (flag <= n) {} x = x * x + 1;
kernel void stuck(global uint *out) {
  volatile local int flag;
  uint x = get_global_id(0);
  flag = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  MORE(KEEP, 0) MORE(KEEP, 1) MORE(USE, 0) MORE(USE, 1)
  FIVE(SPIN, 1) FIVE(SPIN, 2)
  *out = x;
}

// A short one stays whole, and is unrolled as it asks.
// RUN: %{ir} -k brief | not grep 'call.*piece'
// RUN: %{ir} -k brief | grep -c 'mul <' | FileCheck %s --check-prefix UNROLLED
// UNROLLED: {{^[0-9][0-9][0-9]$}}
kernel void brief(global const uint *in, global uint *out) {
  uint x = in[get_global_id(0)];
#pragma unroll
  for (int i = 0; i < 200; ++i)
    x = x * x + i;
  out[get_global_id(0)] = x;
}

// A loop stays one if its copies would be too many.
// RUN: %{ir} -k endless | grep -c 'mul <' | FileCheck %s --check-prefix ROLLED
// ROLLED: {{^[1-9]$}}
kernel void endless(global const uint *in, global uint *out) {
  uint x = in[get_global_id(0)];
#pragma unroll 100000
  for (int i = 0; i < in[0]; ++i)
    x = x * x + i;
#pragma unroll
  for (int i = 0; i < 2000; ++i)
    x = x * x + i;
  out[get_global_id(0)] = x;
}

// One of middling size, with several loops, is cut in two.
// RUN: env PICKET_DISABLE=laps %{ir} -k middling | grep 'call.*piece' | count 1
kernel void middling(global const uint *in, global uint *out) {
  uint i = get_global_id(0), x = 1;
  TEN(for (uint j = 0; j < in[i]; ++j) x = x * x + out[j]; out[i] = x; barrier(CLK_GLOBAL_MEM_FENCE);)
}
