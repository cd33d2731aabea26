#include "Expect.h"

#include <cassert>

namespace picket::test {
namespace {

/// Of an odd size, and with padding.
struct Parcel {
  char tag;
  double weight;
  std::array<short, 3> sizes;

  static Parcel of(unsigned id) { return {char(id), id * 0.5, {1, 2, short(id)}}; }
  bool is(unsigned id) const { return tag == char(id) && weight == id * 0.5 && sizes[2] == short(id); }
};

/// Returns the number of the first property that does not hold, or 0.
int firstFault(item it, unsigned lanes) {
  const sub_group team = it.sub_group();
  const unsigned id = it.local_id(), lane = id % lanes, first = id - lane;
  const unsigned size = std::min<unsigned>(lanes, it.group_size() - first);
  const Parcel parcel = Parcel::of(id);
  const lane_set thirds = team.ballot(lane % 3 == 2);
  auto slots = it.local<unsigned, 67>();
  slots[id] = id;
  team.sync();

  const bool holds[] = {
      team.lane() == lane && team.id() == id / lanes && team.size() == size && team.max_size() == lanes,
      team.count() == (it.group_size() + lanes - 1) / lanes,
      slots[first + size - 1 - lane] == first + size - 1 - lane,
      team.shuffle(parcel, size - 1 - lane).is(first + size - 1 - lane),
      team.broadcast(parcel, size - 1).is(first + size - 1),
      team.shuffle_down(id, 3) == (lane + 3 < size ? id + 3 : id),
      team.shuffle_up(char(id), 2) == char(lane >= 2 ? id - 2 : id),
      team.shuffle_xor(id * 0.25, 5) == 0.25 * ((lane ^ 5) < size ? id ^ 5 : id),
      team.any(lane == 4) == (size > 4),
      team.all(lane < 4) == (size <= 4),
      thirds.count() == size / 3 && thirds.count_before(lane) == lane / 3 && thirds.empty() == (size < 3),
      thirds.contains(lane) == (lane % 3 == 2) && (size < 3 || thirds.first() == 2),
      team.reduce(lane) == size * (size - 1) / 2,
      team.reduce(int64_t(lane) - 3, minimum()) == -3,
      team.reduce(-float(id), maximum()) == -float(first),
      team.inclusive_scan(0.5) == 0.5 * (lane + 1),
      team.reduce(Affine::number(id), Compose()) == composeRun({1, 0}, first, first + size),
      team.exclusive_scan(Affine::number(id), {3, 4}, Compose()) == composeRun({3, 4}, first, id),
      group_reduce(it, id) == it.group_size() * (it.group_size() - 1) / 2,
      group_reduce(it, 1U) == it.group_size(),
      group_reduce(it, Affine::number(id), Compose()) == composeRun({1, 0}, 0, it.group_size()),
      group_inclusive_scan(it, Affine::number(id), Compose()) == composeRun({1, 0}, 0, id + 1),
      group_exclusive_scan(it, Affine::number(id), {3, 4}, Compose()) == composeRun({3, 4}, 0, id),
  };
  for (const bool &property : holds)
    if (!property)
      return &property - holds + 1;
  return 0;
}

TEST(SubGroups, exchange_and_combine_in_full_and_short_ones) {
  for (unsigned required : {0, 8}) {
    for (size_t size : {1, 67}) {
      const range items = range(2 * size).in_groups_of(size).with_sub_groups_of(required);
      buffer<int> faults(device(), 2 * size);
      auto expecting = [faults = faults.view()](unsigned lanes) {
        return [=](item it) { faults[it.global_id()] = firstFault(it, lanes); };
      };
      const unsigned lanes = device().compile(items, expecting(0)).sub_group_size;
      expect(lanes, required ? required : lanes);
      device().launch(items, expecting(lanes));
      expectEach(faults, [](size_t) { return 0; });
    }
  }
}

TEST(SubGroups, may_be_more_than_a_group_scan_has_slots) {
  buffer<unsigned> out(device(), 509);
  device().launch(range(509).in_groups_of(509).with_sub_groups_of(8),
                  [out = out.view()](item it) { out[it.local_id()] = group_exclusive_scan(it, 2U, 5); });
  expectEach(out, [](size_t index) { return 5 + 2 * index; });
}

} // namespace
} // namespace picket::test
