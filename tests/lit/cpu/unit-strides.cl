// A parameter that multiplies an index gets code of its own for the value 1. Others do not.
// DEFINE: %{run} = env PICKET_DEVICE=cpu PICKET_DEBUG= PICKET_CACHE=%t picket run %s --global 4 --local 4 -a in=range:16 -a out=zeros:4
// DEFINE: %{variants} = grep -rl 'picket_run_[g]roups' %t | count
// RUN: rm -rf %t
// RUN: %{run} -a step=2 -a factor=2 | grep 'out = 0 4 8 12'
// RUN: %{run} -a step=3 -a factor=1 | grep 'out = 0 3 6 9'
// RUN: %{variants} 1
// RUN: %{run} -a step=1 -a factor=2 | grep 'out = 0 2 4 6'
// RUN: %{variants} 2

// DEFINE: %{dump} = env PICKET_DEBUG=dump picket run %s --device cpu --global 64 --local 64 -a in=range:64 -a out=zeros:64 -a step=1 -a factor=2
// RUN: env PICKET_WIDTH=8 %{dump} 2>&1 | grep 'lo[a]d <8 x i32>'
// RUN: env PICKET_WIDTH=8 PICKET_DISABLE=unit-strides %{dump} 2>&1 | not grep 'lo[a]d <8 x i32>'
int at(global const int *values, int i, int step) { return values[i * step]; }

kernel void k(global const int *in, global int *out, int step, int factor) {
  out[get_global_id(0)] = factor * at(in, get_global_id(0), step);
}
