// Group scope: each group takes rows from a shared counter until none are left, and subtracts each row's
// mean. The group's code runs once, the work-items see its variables, and the compiler places every barrier.

#include <picket/picket.h>

#include <cstdio>

int main() {
  constexpr int rows = 37, columns = 64, groups = 5;
  std::vector<float> host(rows * columns);
  for (int i = 0; i < rows * columns; ++i)
    host[i] = static_cast<float>(i * 31 % 101);

  picket::device device;
  picket::buffer<float> matrix(device, host);
  picket::buffer<int> next_row(device, 1, 0);
  device.launch(picket::range(groups * columns).in_groups_of(columns),
                [matrix = matrix.view(rows, columns), next_row = next_row.view()](picket::group g) {
                  float sums[columns];
                  const auto own = g.per_item<float>();
                  for (int row; (row = picket::atomic_ref(next_row[0]).fetch_add(1)) < rows;) {
                    g.for_each_item(
                        [&](picket::item it) { sums[it.local_id()] = own(it) = matrix(row, it.local_id()); });
                    for (std::size_t half = columns / 2; half > 0; half /= 2)
                      g.for_each_item([&](picket::item it) {
                        if (it.local_id() < half)
                          sums[it.local_id()] += sums[it.local_id() + half];
                      });
                    const float mean = sums[0] / columns;
                    g.for_each_item([&](picket::item it) { matrix(row, it.local_id()) = own(it) - mean; });
                  }
                });

  // These sums and means are exact.
  for (int row = 0; row < rows; ++row) {
    float sum = 0;
    for (int column = 0; column < columns; ++column)
      sum += host[row * columns + column];
    for (int column = 0; column < columns; ++column)
      host[row * columns + column] -= sum / columns;
  }
  const bool right = matrix.read() == host && next_row.read()[0] == rows + groups;
  std::printf("%d rows centred by %d groups on %s: %s\n", rows, groups, device.info().name.c_str(),
              right ? "right" : "WRONG");
  return right ? 0 : 1;
}
