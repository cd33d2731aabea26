// Finds the least value of each sub-group, and where it is, by shuffling a struct. Nothing here assumes a
// sub-group size, or that lanes run in lockstep.

#include <picket/picket.h>

#include <algorithm>
#include <cstdio>

namespace {

struct candidate {
  float value;
  unsigned index;
};

} // namespace

int main() {
  std::vector<float> host(4096);
  for (std::size_t i = 0; i < host.size(); ++i)
    host[i] = static_cast<float>(i * 7919 % 4099);

  picket::device device;
  picket::buffer<float> values(device, host);
  picket::buffer<unsigned> winners(device, host.size(), 0);
  const auto items = picket::range(host.size()).in_groups_of(128);
  const auto find_least = [values = values.view(), winners = winners.view()](picket::item it) {
    const picket::sub_group lanes = it.sub_group();
    candidate best{values[it.global_id()], static_cast<unsigned>(it.global_id())};
    for (unsigned distance = lanes.max_size() / 2; distance > 0; distance /= 2)
      if (const candidate other = lanes.shuffle_down(best, distance); other.value < best.value)
        best = other;
    if (lanes.lane() == 0)
      winners[it.group_id() * lanes.count() + lanes.id()] = best.index;
  };
  device.launch(items, find_least);

  const unsigned size = device.compile(items, find_least).sub_group_size;
  const std::vector<unsigned> found = winners.read();
  bool right = true;
  for (std::size_t id = 0; id < host.size() / size; ++id)
    right &= &host[found[id]] == std::min_element(&host[id * size], &host[id * size] + size);
  std::printf("the least of each %u lanes on %s: %s\n", size, device.info().name.c_str(),
              right ? "right" : "WRONG");
  return right ? 0 : 1;
}
