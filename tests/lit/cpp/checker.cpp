// The checker reports the user's lines and names, whatever the optimization.
// RUN: %kernels -O2 %s -o %t %link
// RUN: not picket check -- %t 2>&1 | FileCheck %s

#include <picket/picket.h>

int main() {
  picket::device device(picket::device_kind::cpu);
  picket::buffer<int> out(device, 64, 0);
  device.launch(picket::range(64).in_groups_of(64), [out = out.view()](picket::item it) {
    auto tile = it.local<int, 64>();
    tile[it.local_id()] = 1;
    it.sync(picket::memory_space::global);
    out[it.global_id()] = tile[63 - it.local_id()];
    // CHECK: checker.cpp:[[@LINE-1]]:{{.*}}error: data race on local array 'tile' [missing-fence-flag]
    // CHECK: checker.cpp:[[@LINE-4]]:{{.*}}note:
    // CHECK: checker.cpp:[[@LINE-4]]:{{.*}}note: this barrier
  });
  device.launch(picket::range(64).in_groups_of(64), [results = out.view()](picket::group g) {
    int winner = 0;
    // CHECK: checker.cpp:[[@LINE+1]]:{{.*}}error: data race on {{.*}}'winner'
    g.for_each_item([&](picket::item it) { winner = it.local_id(); });
    // CHECK: checker.cpp:[[@LINE+1]]:{{.*}}error: {{.*}}'results'
    results[64] = winner;
  });
}
