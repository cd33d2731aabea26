// Each group counts its keys in local memory, and then adds its counts to the global ones.

#include <picket/picket.h>

#include <cstdio>

int main() {
  constexpr int bins = 256;
  std::vector<int> host_keys(100'003);
  std::vector<int> expected(bins);
  for (std::size_t i = 0; i < host_keys.size(); ++i)
    ++expected[host_keys[i] = static_cast<int>(i * i / 7 % bins)];

  picket::device device;
  picket::buffer<int> keys(device, host_keys), counts(device, bins, 0);
  device.launch(picket::range(keys.size()).in_groups_of(bins),
                [keys = keys.view(), counts = counts.view()](picket::item it) {
                  auto tile = it.local<int, bins>();
                  tile[it.local_id()] = 0;
                  it.sync();
                  // The barriers do the ordering, so the atomics need none.
                  constexpr auto relaxed = picket::memory_order::relaxed;
                  if (it.in_range())
                    picket::atomic_ref(tile[keys[it.global_id()]], relaxed) += 1;
                  it.sync();
                  picket::atomic_ref(counts[it.local_id()], relaxed) += tile[it.local_id()];
                });

  const bool right = counts.read() == expected;
  std::printf("%zu keys in %d bins on %s: %s\n", keys.size(), bins, device.info().name.c_str(),
              right ? "right" : "WRONG");
  return right ? 0 : 1;
}
