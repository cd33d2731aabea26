// The options that distributions and test builds add reach only the host's code.
// RUN: %kernels -O2 -g0 -flto=thin -D_FORTIFY_SOURCE=3 -D_GLIBCXX_ASSERTIONS -fstack-protector-all -ffast-math \
// RUN:   -fsanitize=undefined -fsanitize-trap=undefined -march=native %s -o %t %link
// RUN: %kernels -O1 -fsanitize=address,undefined -c %s -o %t.o
// RUN: env PICKET_DEVICE=cpu %t | FileCheck %s
// RUN: %kernels -O1 -D_FORTIFY_SOURCE=2 %s -o %t %link && env PICKET_DEVICE=cpu %t | FileCheck %s
// CHECK: 14 1.0
// CHECK-NEXT: aabx

#include <picket/picket.h>

#include <array>
#include <cassert>
#include <cmath>
#include <cstdio>
#include <cstring>

int main() {
  picket::device().launch(picket::range(3).in_groups_of(3), [weights = std::array{1, 2, 3}](picket::group g) {
    int sum = 0;
    g.for_each_item([&](picket::item it) {
      picket::atomic_ref(sum) += weights[it.local_id()] * weights[it.local_id()];
    });
    std::printf("%d %.1f\n", sum, std::cos(sum - 14.0));
  });
  picket::device().launch(picket::range(1), [two = std::size_t{2}](picket::item) {
    assert(two == 2);
    char text[8] = {};
    std::memset(text, 'x', 2 * two);
    std::memcpy(text, "abcd", two);
    std::memmove(text + 1, text, two);
    std::printf("%c%c%c%c\n", text[0], text[1], text[2], text[3]);
  });
}
