#pragma once
// How the tiles of a scan learn what lies before them, in one pass: Merrill and Garland's decoupled
// look-back.
//
// A group posts the sum of its own tile as soon as it has it, and the sum of all tiles up to its own once it
// knows that. To find it, it goes back over its predecessors' own sums until it meets a complete one. It thus
// waits only for groups with lower ids to have read their tiles, and not for a chain of them to finish.
//
// Posts carry the epoch of their launch, so that nothing has to clear them for the next.

#include <picket/detail/fold.h>
#include <picket/detail/scratch.h>

namespace picket::detail {

template <class T>
class tile_posts {
public:
  enum stage : unsigned { pending, own_sum, complete };

  /// A small value travels inside its flag, and then needs no ordering.
  static constexpr bool is_packed =
      sizeof(T) <= 4 && (std::is_arithmetic_v<T> || std::has_unique_object_representations_v<T>);

  /// The memory for the posts of one launch.
  static scratch reserve(const executor &on, std::size_t tiles) {
    return {on, tiles * flags_per_tile, is_packed ? 0 : tiles * 2 * sizeof(T)};
  }

  explicit tile_posts(const scratch &kept)
      : flags_(kept.flags()), sums_(kept.values<T>()), epoch_(kept.epoch()) {}

  void post(std::size_t tile, stage reached, const T &sum) const {
    std::uint32_t bits = 0;
    if constexpr (is_packed)
      __builtin_memcpy(&bits, &sum, sizeof(T));
    else
      sums_[2 * tile + reached - own_sum] = sum;
    atomic_ref(flags_[tile * flags_per_tile], order).store(std::uint64_t{epoch_ << 2 | reached} << 32 | bits);
  }

  /// The sum of all tiles before `tile`, for one work-item. It adds from left to right, as their own groups
  /// do, so the rounding does not depend on how far it had to go.
  template <class Op>
  T sum_before(std::size_t tile, const Op &op) const {
    std::size_t at = tile - 1;
    std::uint64_t flag = await(at);
    while (stage_of(flag) != complete)
      flag = await(--at);
    T sum = sum_of(at, flag);
    while (++at < tile) {
      flag = await(at);
      sum = stage_of(flag) == complete ? sum_of(at, flag) : static_cast<T>(op(sum, sum_of(at, flag)));
    }
    return sum;
  }

  /// The same for a sub-group, whose lanes look at one tile each, the nearest first.
  template <class Op>
  T sum_before(sub_group team, std::size_t tile, const Op &op, bool repeatable) const {
    window seen = look(team, tile, repeatable);
    if (repeatable) {
      T sum = team.broadcast(seen.sum, seen.count - 1);
      for (unsigned lane = seen.count - 1; lane-- > 0;)
        sum = op(sum, team.broadcast(seen.sum, lane));
      return sum;
    }
    T sum = fold_window(team, seen, op);
    while (!seen.is_complete) {
      seen = look(team, tile -= lanes, false);
      sum = op(fold_window(team, seen, op), sum);
    }
    return sum;
  }

private:
  /// A flag has a cache line to itself, or those who wait for its neighbours would hold up its post.
  static constexpr std::size_t flags_per_tile = 16;
  static constexpr memory_order order = is_packed ? memory_order::relaxed : memory_order::acq_rel;

  struct window {
    T sum;          ///< Each lane has its own.
    unsigned count; ///< The lanes up to the first whose sum is complete.
    bool is_complete;
  };

  std::uint64_t peek(std::size_t tile) const {
    return atomic_ref(flags_[tile * flags_per_tile], order).load();
  }

  stage stage_of(std::uint64_t flag) const {
    return flag >> 34 == epoch_ ? static_cast<stage>(flag >> 32 & 3) : pending;
  }

  std::uint64_t await(std::size_t tile) const {
    std::uint64_t flag = peek(tile);
    while (stage_of(flag) == pending)
      flag = peek(tile);
    return flag;
  }

  T sum_of(std::size_t tile, std::uint64_t flag) const {
    if constexpr (is_packed) {
      array_of<T, 1> sum;
      __builtin_memcpy(static_cast<void *>(&sum), &flag, sizeof(T));
      return sum[0];
    } else {
      return sums_[2 * tile + stage_of(flag) - own_sum];
    }
  }

  window look(sub_group team, std::size_t end, bool until_complete) const {
    // The first tile only ever posts a complete sum, so the lanes that repeat it are never counted.
    const std::size_t tile = end - 1 - least(team.lane(), end - 1);
    for (;;) {
      const std::uint64_t flag = peek(tile);
      if (team.any(stage_of(flag) == pending))
        continue;
      const lane_set ends = team.ballot(stage_of(flag) == complete);
      if (!ends.empty() || !until_complete)
        return {sum_of(tile, flag), ends.empty() ? lanes : ends.first() + 1, !ends.empty()};
    }
  }

  template <class Op>
  static T fold_window(sub_group team, const window &seen, const Op &op) {
    if constexpr (known_operator<Op, T>)
      return fold_lanes(team, seen.sum, seen.count, op);
    else
      return fold_lanes(team, seen.sum, seen.count,
                        [&](const T &near, const T &far) { return op(far, near); });
  }

  view<std::uint64_t> flags_;
  view<T> sums_;
  std::uint32_t epoch_;
};

} // namespace picket::detail
