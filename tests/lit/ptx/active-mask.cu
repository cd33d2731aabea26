// Votes for `__activemask()` must not wait for lanes that wait for the voter. The checker runs the PTX, so a deadlock
// shows without a GPU. The second run takes a GPU if there is one.
// DEFINE: %{kernel} =
// DEFINE: %{launch} = --grid 1 --block 32 -a 0=uint:zeros:3 -a 1=int:range:64
// DEFINE: %{run} = picket compile %s -k %{kernel} --emit ptx --local 32 -o %t.ptx && \
// DEFINE:   picket check %t.ptx %{launch} -a 2=ulong:0,0,0,0,0,0,0,0,0,0,0,0,0,0 && \
// DEFINE:   timeout 60 picket run %s -k %{kernel} %{launch} | FileCheck %s --check-prefix=%{kernel}

/// Adds 1 for each lane that is in its own mask.
__device__ void count(unsigned *out) { atomicAdd(out, __activemask() >> threadIdx.x & 1); }

// REDEFINE: %{kernel} = branches
// RUN: %{run}
// branches: = 14 16 0
extern "C" __global__ void branches(unsigned *out, const int *in) {
  if (threadIdx.x & 1) {
    atomicAdd(out + 1, 1);
    __syncwarp();
  } else {
    if (in[threadIdx.x] > 5 || in[threadIdx.x + 32] == 34)
      count(out);
    __syncwarp();
  }
}

// REDEFINE: %{kernel} = unaligned
// RUN: %{run}
// unaligned: = 14 16 0
extern "C" __global__ void unaligned(unsigned *out, const int *in) {
  if (threadIdx.x & 1) {
    atomicAdd(out + 1, 1);
    __barrier_sync(0);
  } else {
    if (in[threadIdx.x] > 5 || in[threadIdx.x + 32] == 34)
      count(out);
    __barrier_sync(0);
  }
}

// REDEFINE: %{kernel} = iterations
// RUN: %{run}
// iterations: = 128 0 0
extern "C" __global__ void iterations(unsigned *out, const int *in) {
  for (int step = 0; step < in[4]; ++step) {
    count(out);
    if (step == in[threadIdx.x] % 3)
      __syncwarp();
  }
}

// REDEFINE: %{kernel} = lock
// RUN: %{run}
// lock: = 32 0 0
extern "C" __global__ void lock(unsigned *out, const int *) {
  while (atomicCAS(out + 2, 0, 1)) {
  }
  count(out);
  atomicExch(out + 2, 0);
}

// Where lanes only meet in step, the mask has all that reach the call.
// REDEFINE: %{kernel} = together
// RUN: %{run}
// RUN: FileCheck %s --check-prefix=VOTES --implicit-check-not=activemask < %t.ptx
// together: = 27 4294967236 0
// VOTES: vote.sync.ballot
extern "C" __global__ void together(unsigned *out, const int *in) {
  for (int step = 0; step < 100; ++step)
    __syncwarp();
  if (in[threadIdx.x] > 5 || in[threadIdx.x + 32] == 34) {
    unsigned lanes = __activemask();
    atomicMax(out, __reduce_add_sync(lanes, 1));
    atomicMax(out + 1, lanes);
  }
}

// An iteration of a loop with two entries ends where all lanes meet, and not where one meets itself.
// REDEFINE: %{kernel} = entries
// RUN: %{run}
// entries: = 3 48 0
extern "C" __global__ void entries(unsigned *out, const int *in) {
  int steps = 0;
  if (threadIdx.x >= 16)
    return;
  if (in[0])
    goto second;
first:
  if (threadIdx.x == 0)
    atomicAdd(out, __reduce_add_sync(__ballot(in[1]), 1));
second:
  __syncwarp(0xffff);
  atomicAdd(out + 1, 1);
  if (++steps < in[3])
    goto first;
}
