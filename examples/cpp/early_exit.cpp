// Reverses each group's tile. The work-items past the end return before the barrier, which `sync` allows.

#include <picket/picket.h>

#include <algorithm>
#include <cstdio>
#include <numeric>

int main() {
  constexpr std::size_t size = 1009, tile_size = 64;
  std::vector<int> expected(size);
  std::iota(expected.begin(), expected.end(), 0);

  picket::device device;
  picket::buffer<int> values(device, expected);
  device.launch(picket::range(size).in_groups_of(tile_size), [values = values.view()](picket::item it) {
    if (!it.in_range())
      return;
    auto tile = it.local<int, tile_size>();
    tile[it.local_id()] = values[it.global_id()];
    it.sync();
    const std::size_t filled = std::min(it.group_size(), values.size() - it.group_id() * tile_size);
    values[it.global_id()] = tile[filled - 1 - it.local_id()];
  });

  for (std::size_t first = 0; first < size; first += tile_size)
    std::reverse(expected.data() + first, expected.data() + std::min(first + tile_size, size));
  const bool right = values.read() == expected;
  std::printf("%zu values reversed in tiles of %zu on %s: %s\n", size, tile_size, device.info().name.c_str(),
              right ? "right" : "WRONG");
  return right ? 0 : 1;
}
