#include "Expect.h"

#include <cassert>

namespace picket::test {
namespace {

TEST(GroupScope, has_its_side_effects_once_for_each_group) {
  buffer<int> counts(device(), 3 * 2 + 1, 0);
  device().launch(range(7, 5).in_groups_of(3, 4), [counts = counts.view()](group g) {
    counts[g.group_id()] += 10 * g.group_id(0) + g.group_id(1);
    atomic_ref(counts[6]) += 1;
  });
  expectEach(counts, [](size_t index) { return index == 6 ? 6 : index / 2 * 10 + index % 2; });
}

TEST(GroupScope, gives_each_item_its_own_copy_of_a_mutable_body) {
  buffer<size_t> out(device(), 16);
  device().launch(range(16).in_groups_of(8), [out = out.view()](group g) {
    g.for_each_item([out, own = g.group_id()](item it) mutable {
      own += it.local_id();
      it.sync();
      out[it.global_id()] = own;
    });
  });
  expectEach(out, [](size_t index) { return index / 8 + index % 8; });
}

/// Stands in for a group on the host, where the same code gives the expected results.
struct SerialGroup {
  struct Item {
    size_t id;
    size_t local_id() const { return id; }
  };
  struct Storage {
    std::shared_ptr<unsigned[]> values;
    unsigned &operator()(Item it) const { return values[it.id]; }
  };

  size_t id, size;
  size_t group_id() const { return id; }
  size_t group_size() const { return size; }
  void for_each_item(auto body) const {
    for (size_t item = 0; item < size; ++item)
      body(Item{item});
  }
  Storage per_item(unsigned initial) const { return {std::make_shared<unsigned[]>(size, initial)}; }
};

/// Starts work-items from another function than the kernel's, and returns from inside a loop.
unsigned findLargest(const auto &g, const auto &values, unsigned *shared) {
  g.for_each_item([&](auto it) { shared[it.local_id()] = values(it); });
  for (size_t count = g.group_size();; count = (count + 1) / 2) {
    if (count == 1)
      return shared[0];
    g.for_each_item([&](auto it) {
      if (size_t other = it.local_id() + (count + 1) / 2; other < count)
        shared[it.local_id()] = std::max(shared[it.local_id()], shared[other]);
    });
  }
}

void tangle(const auto &g, unsigned *out, const unsigned *program) {
  unsigned shared[67];
  struct {
    unsigned value, steps[4];
  } state{1, {1, 2, 3, 4}};
  const auto own = g.per_item(unsigned(g.group_id()));
  const auto other = g.per_item(7U);
  bool stop = false; // One work-item sets it.
  for (unsigned round = 0; !stop; ++round) {
    switch (program[round + g.group_id()] % 4) {
    case 0:
      // The leader overwrites what the work-items have just read.
      for (int repeat = 0; repeat < 3; ++repeat) {
        g.for_each_item([&](auto it) { own(it) = own(it) * 3 + state.steps[it.local_id() % 4]; });
        state.steps[(round + repeat) % 4] += state.value++;
      }
      break;
    case 1: state.value += findLargest(g, round % 2 ? own : other, shared) % 1000; continue;
    case 2:
      for (unsigned step = 0; step < state.value % 7; ++step)
        if (program[step] % 2)
          state.steps[step % 4] ^= program[step];
      [[fallthrough]];
    default:
      g.for_each_item([&, copy = state.value](auto it) {
        unsigned scratch[3] = {own(it), other(it), copy};
        if (it.local_id() % 5 == 4)
          return;
        other(it) += scratch[(it.local_id() + round) % 3] + it.local_id();
      });
    }
    g.for_each_item([&](auto it) {
      if (it.local_id() == g.group_size() / 2)
        stop = round >= 9;
    });
  }
  if (g.group_id() == 1)
    state.value = findLargest(g, own, shared);
  g.for_each_item([&](auto it) { out[it.local_id()] = own(it) ^ other(it) ^ state.value; });
}

TEST(GroupScope, starts_work_items_from_any_control_flow) {
  const auto program = generate<unsigned>(32, [](size_t i) { return unsigned(i * i * 7 / 3 + i); });
  for (size_t size : {1, 32, 67}) {
    buffer<unsigned> out(device(), 3 * size);
    device().launch(range(3 * size).in_groups_of(size),
                    [out = out.view(3, size), program = program.view()](group g) {
                      tangle(g, out[g.group_id()].data(), program.data());
                    });
    std::vector<unsigned> expected(3 * size);
    for (size_t id = 0; id < 3; ++id)
      tangle(SerialGroup{id, size}, &expected[id * size], program.read().data());
    expectEach(out, [&](size_t index) { return expected[index]; });
  }
}

TEST(GroupScope, gives_work_items_local_memory_and_collectives) {
  const std::array<int, 3> scales{2, 3, 5};
  buffer<int> out(device(), 100, -1);
  device().launch(range(100).in_groups_of(40), [scales, out = out.view()](group g) {
    auto tile = g.local<int, 40>();
    int total = 0;
    g.for_each_item([&](const item &it) {
      tile[it.local_id()] = it.local_id();
      it.sync();
      if (int sum = group_reduce(it, tile[39 - it.local_id()]); it.local_id() == 3)
        total = sum;
    });
    assert(total == 780);
    total *= scales[g.group_id()];
    g.for_each_item([&](item it) {
      if (it.in_range())
        out[it.global_id()] = total + scales[it.local_id() % 3];
    });
  });
  expectEach(out, [&](size_t index) { return 780 * scales[index / 40] + scales[index % 40 % 3]; });
}

} // namespace
} // namespace picket::test
