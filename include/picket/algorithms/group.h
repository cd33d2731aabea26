#pragma once
// Reductions and scans over a group, in the order of local ids. All its work-items must make the same call,
// which is also a barrier.

#include <picket/item.h>

namespace picket {

namespace detail {

template <class T>
struct sub_group_sums {
  T before; ///< Of the sub-groups before the caller's. It means nothing in the first.
  T total;
};

/// Combines a value from each of the first `count` sub-groups: that of its one lane that `speaks`.
template <class T, class Op>
sub_group_sums<T> across_sub_groups(item it, const T &value, bool speaks, unsigned count, const Op &op) {
  constexpr unsigned capacity = 32;
  const view<T> slots = it.local<T, capacity>();
  const unsigned own = it.sub_group().id();
  sub_group_sums<T> sums{value, value};
  for (unsigned first = 0; first < count; first += capacity) {
    it.strict_sync(); // The last round, or the last call, may still be reading.
    if (speaks && own - first < capacity)
      slots[own - first] = value;
    it.strict_sync();
    for (unsigned next = first; next < count && next < first + capacity; ++next) {
      if (next == own)
        sums.before = sums.total;
      sums.total = next == 0 ? slots[0] : static_cast<T>(op(sums.total, slots[next - first]));
    }
  }
  return sums;
}

/// The values of the group's first `count` work-items.
template <class T, class Op>
T reduce_first(item it, const T &value, unsigned count, const Op &op) {
  const sub_group team = it.sub_group();
  const std::size_t next = it.local_id() + 1;
  const bool is_last = next == count || (next < count && team.lane() + 1 == team.size());
  return across_sub_groups(it, team.inclusive_scan(value, op), is_last, (count - 1) / team.max_size() + 1, op)
      .total;
}

} // namespace detail

/// Every work-item gets the result.
template <class T, class Op = plus>
T group_reduce(item it, T value, Op op = {}) {
  const sub_group team = it.sub_group();
  return detail::across_sub_groups(it, team.reduce(value, op), team.lane() == 0, team.count(), op).total;
}

/// The values of the work-items up to the caller.
template <class T, class Op = plus>
T group_inclusive_scan(item it, T value, Op op = {}) {
  const sub_group team = it.sub_group();
  const T scanned = team.inclusive_scan(value, op);
  const T before =
      detail::across_sub_groups(it, scanned, team.lane() + 1 == team.size(), team.count(), op).before;
  return team.id() == 0 ? scanned : static_cast<T>(op(before, scanned));
}

/// `initial`, and then the values of the work-items before the caller.
template <class T, class Op = plus>
T group_exclusive_scan(item it, T value, std::type_identity_t<T> initial, Op op = {}) {
  const sub_group team = it.sub_group();
  const T scanned = team.inclusive_scan(value, op);
  const T earlier_lanes = team.shuffle_up(scanned, 1);
  const T before =
      detail::across_sub_groups(it, scanned, team.lane() + 1 == team.size(), team.count(), op).before;
  const T start = team.id() == 0 ? initial : static_cast<T>(op(initial, before));
  return team.lane() == 0 ? start : static_cast<T>(op(start, earlier_lanes));
}

} // namespace picket
