// The barriers of a kernel whose lanes NVIDIA's assembler might not join again do not promise whole warps.
// RUN: picket compile %s --emit ptx --local 45 -k shared | FileCheck %s --check-prefix=PARTS --implicit-check-not=bar.sync
// RUN: picket compile %s --emit ptx --local 45 -k nested | FileCheck %s --check-prefix=WHOLE --implicit-check-not=barrier.sync
// RUN: picket compile %s --emit ptx --local 45 -k leaving | FileCheck %s --check-prefix=WHOLE --implicit-check-not=barrier.sync
// PARTS: barrier.sync
// WHOLE: bar.sync

kernel void shared(global const int *in, global int *out, int steps) {
  for (int step = 0; step < steps; ++step) {
    if (in[step] & 1) {
      barrier(CLK_GLOBAL_MEM_FENCE);
      if (in[step + get_local_id(0)] & 4)
        continue;
    } else if (in[step] & 2) {
      break;
    }
    out[get_global_id(0)] += step;
  }
}

kernel void nested(global const int *in, global int *out, int steps) {
  for (int step = 0; step < steps; ++step)
    if (in[step] & 1) {
      barrier(CLK_GLOBAL_MEM_FENCE);
      if (in[step + get_local_id(0)] & 4)
        out[get_global_id(0)] += step;
    }
}

kernel void leaving(global const int *in, global int *out, int steps) {
  for (int step = 0; step < steps; ++step) {
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (int at = get_local_id(0); at < steps && in[at]; at += 45)
      out[at] += step;
  }
}
