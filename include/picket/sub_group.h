#pragma once
#include <picket/atomic.h>
#include <picket/operators.h>

namespace picket {

/// Some lanes of a sub-group: the result of a ballot.
class lane_set {
public:
  PICKET_BUILTIN bool contains(unsigned lane) const { return (half(lane) >> lane % 64 & 1) != 0; }
  PICKET_BUILTIN bool empty() const { return (low_ | high_) == 0; }
  PICKET_BUILTIN unsigned count() const { return ones(low_) + ones(high_); }

  /// How many of its lanes come before `lane`.
  PICKET_BUILTIN unsigned count_before(unsigned lane) const {
    return ones(half(lane) & ((std::uint64_t{1} << lane % 64) - 1)) + (lane < 64 ? 0 : ones(low_));
  }

  /// Its lowest lane. It must not be empty.
  PICKET_BUILTIN unsigned first() const {
    return static_cast<unsigned>(low_ ? __builtin_ctzll(low_) : 64 + __builtin_ctzll(high_));
  }

private:
  friend class sub_group;
  PICKET_BUILTIN lane_set(std::uint64_t low, std::uint64_t high) : low_(low), high_(high) {}
  PICKET_BUILTIN static unsigned ones(std::uint64_t bits) {
    return static_cast<unsigned>(__builtin_popcountll(bits));
  }
  PICKET_BUILTIN std::uint64_t half(unsigned lane) const { return lane < 64 ? low_ : high_; }

  std::uint64_t low_, high_; // The checker's sub-groups have up to 128 lanes.
};

/// A run of work-items with consecutive local ids: a warp on a GPU, the lanes of a vector on a CPU. All its
/// lanes must reach each barrier, shuffle, vote, reduction and scan. Only `sync` orders memory.
class sub_group {
  using collective_op = detail::collective_op;
  using combine = detail::combine;

public:
  /// The caller's place in the sub-group.
  PICKET_BUILTIN unsigned lane() const { return ask<detail::query::lane>(); }
  /// `max_size()`, except in a group's last sub-group, which may be short.
  PICKET_BUILTIN unsigned size() const { return ask<detail::query::sub_group_size>(); }
  PICKET_BUILTIN unsigned max_size() const { return ask<detail::query::max_sub_group_size>(); }
  /// The sub-group's place in its group, and how many that has.
  PICKET_BUILTIN unsigned id() const { return ask<detail::query::sub_group_id>(); }
  PICKET_BUILTIN unsigned count() const { return ask<detail::query::sub_group_count>(); }

  PICKET_BUILTIN void sync(memory_space spaces = memory_space::all) const {
    detail::intrinsic::barrier(detail::who::sub_group, memory_scope::sub_group, spaces, 0);
  }

  /// The value that lane `source` passes. That lane must exist.
  template <class T>
  PICKET_BUILTIN T shuffle(const T &value, unsigned source) const {
    return exchange<collective_op::shuffle>(value, source);
  }

  /// The same, where all lanes name one source.
  template <class T>
  PICKET_BUILTIN T broadcast(const T &value, unsigned source) const {
    return exchange<collective_op::broadcast>(value, source);
  }

  // Where the lane that these three name does not exist, they return the caller's own value.
  template <class T>
  PICKET_BUILTIN T shuffle_down(const T &value, unsigned distance) const {
    return shuffle(value, distance < size() - lane() ? lane() + distance : lane());
  }
  template <class T>
  PICKET_BUILTIN T shuffle_up(const T &value, unsigned distance) const {
    return shuffle(value, distance <= lane() ? lane() - distance : lane());
  }
  template <class T>
  PICKET_BUILTIN T shuffle_xor(const T &value, unsigned mask) const {
    return shuffle(value, (lane() ^ mask) < size() ? lane() ^ mask : lane());
  }

  PICKET_BUILTIN bool any(bool vote) const { return call<collective_op::any>(std::uint32_t{vote}) != 0; }
  PICKET_BUILTIN bool all(bool vote) const { return call<collective_op::all>(std::uint32_t{vote}) != 0; }

  /// The lanes that pass true.
  PICKET_BUILTIN lane_set ballot(bool vote) const {
    if (max_size() <= 32)
      return {ballot_word(vote, 0), 0};
    return {ballot_word(vote, 0) | ballot_word(vote, 1) << 32, ballot_word(vote, 2) | ballot_word(vote, 3)
                                                                                          << 32};
  }

  /// The values of all lanes combined in lane order. Every lane gets the result.
  template <class T, class Op = plus>
  PICKET_BUILTIN T reduce(T value, Op op = {}) const {
    if constexpr (is_native<Op, T>)
      return combine_natively<collective_op::reduce, Op>(value);
    else
      return broadcast(inclusive_scan(value, op), size() - 1);
  }

  /// The values of the lanes up to the caller's, combined in lane order.
  template <class T, class Op = plus>
  PICKET_BUILTIN T inclusive_scan(T value, Op op = {}) const {
    if constexpr (is_native<Op, T>) {
      return combine_natively<collective_op::inclusive_scan, Op>(value);
    } else {
      for (unsigned distance = 1; distance < max_size(); distance *= 2) {
        const T earlier = shuffle_up(value, distance);
        if (distance <= lane())
          value = op(earlier, value);
      }
      return value;
    }
  }

  /// `initial`, and then the values of the lanes before the caller's.
  template <class T, class Op = plus>
  PICKET_BUILTIN T exclusive_scan(T value, std::type_identity_t<T> initial, Op op = {}) const {
    const T earlier = shuffle_up(inclusive_scan(value, op), 1);
    return lane() == 0 ? initial : static_cast<T>(op(initial, earlier));
  }

private:
  friend class item;
  sub_group() = default;

  /// Devices have their own reductions and scans for these, but their own views of NaN.
  template <class Op, class T>
  static constexpr bool is_native = detail::known_operator<Op, T> && (sizeof(T) == 4 || sizeof(T) == 8) &&
                                    (std::is_integral_v<T> || detail::recognize<Op, T>() == combine::add);

  template <detail::query Query>
  PICKET_BUILTIN static unsigned ask() {
    return static_cast<unsigned>(detail::intrinsic::ask(Query, 0));
  }

  template <collective_op Op, combine Combine = combine::none, class Word>
  PICKET_BUILTIN static Word call(Word value, unsigned operand = 0) {
    return detail::intrinsic::collective(Op, detail::who::sub_group, Combine, value, operand, 0);
  }

  PICKET_BUILTIN static std::uint64_t ballot_word(bool vote, unsigned word) {
    return call<collective_op::ballot>(std::uint32_t{vote}, word);
  }

  template <collective_op Collective, class Op, class T>
  PICKET_BUILTIN static T combine_natively(T value) {
    return static_cast<T>(
        call<Collective, detail::recognize<Op, T>()>(static_cast<detail::word_for<T>>(value)));
  }

  template <collective_op Op, class T>
  PICKET_BUILTIN static T exchange(const T &value, unsigned source) {
    static_assert(std::is_trivially_copyable_v<T>, "only trivially copyable values can move between lanes");
    std::uint32_t words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
    PICKET_UNROLL
    for (std::uint32_t &word : words)
      word = call<Op>(word, source);
    T result = value;
    __builtin_memcpy(static_cast<void *>(&result), words, sizeof(T));
    return result;
  }
};

} // namespace picket
