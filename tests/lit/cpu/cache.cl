// Machine code is cached for each group size, beside the front end's result, and a second process reuses it.
// DEFINE: %{run} = env PICKET_DEVICE=cpu PICKET_DEBUG= PICKET_CACHE=%t picket run %s --global 4 --arg out=zeros:4
// RUN: rm -rf %t
// RUN: %{run} --local 2 | grep 'out = 0 1 0 1'
// RUN: %{run} --local 4 | grep 'out = 0 1 2 3'
// RUN: grep -rl 'picket_run_[g]roups' %t | count 2
// RUN: %{run} --local 2 | grep 'out = 0 1 0 1'
// RUN: grep -rl 'picket_run_[g]roups' %t | count 2
kernel void k(global int *out) { out[get_global_id(0)] = get_local_id(0); }
