// The options that distributions and test builds add reach only the host's code.
// RUN: %kernels -O2 -g0 -flto=thin -D_FORTIFY_SOURCE=2 -D_GLIBCXX_ASSERTIONS -fstack-protector-all -ffast-math \
// RUN:   -fsanitize=undefined -fsanitize-trap=undefined -march=native %s -o %t %link
// RUN: env PICKET_DEVICE=cpu %t | FileCheck %s
// CHECK: 14 1.0

#include <picket/picket.h>

#include <array>
#include <cmath>
#include <cstdio>

int main() {
  picket::device().launch(picket::range(3).in_groups_of(3), [weights = std::array{1, 2, 3}](picket::group g) {
    int sum = 0;
    g.for_each_item([&](picket::item it) {
      picket::atomic_ref(sum) += weights[it.local_id()] * weights[it.local_id()];
    });
    std::printf("%d %.1f\n", sum, std::cos(sum - 14.0));
  });
}
