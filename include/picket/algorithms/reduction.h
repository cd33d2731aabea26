#pragma once
#include <picket/buffer.h>
#include <picket/detail/records.h>

namespace picket {

/// What a kernel captures to take part in a `reduction`. Every group of the launch must contribute exactly
/// once.
template <class T, class Op = plus>
class reducer {
public:
  /// All the group's work-items call this, each with a value. It returns true in the one group that ends the
  /// reduction, which may then read `total()`.
  bool contribute(item it, const T &value) const {
    return records_.contribute_together(it, group_reduce(it, value, op_), op_, add_to_total());
  }

  /// The same from group scope, with one value for the group.
  bool contribute(group self, const T &value) const {
    return records_.contribute_alone(self, value, op_, add_to_total());
  }

  const T &total() const { return total_[0]; }

private:
  template <class, class>
  friend class reduction;

  reducer(detail::record_buffer<T> records, view<T> total, const Op &op)
      : records_(records), total_(total), op_(op) {}

  auto add_to_total() const {
    return [this](const T &round) { total_[0] = op_(total_[0], round); };
  }

  detail::record_buffer<T> records_;
  view<T> total_;
  Op op_;
};

/// A value that all groups of a launch reduce into, within that launch. As with OpenMP's `reduction` clause,
/// each launch adds to what is there. Values are combined in the order of group ids and local ids, and in the
/// same way on every run, so floating-point sums repeat bit for bit.
///
/// Launches that use one reduction must not run at the same time.
template <class T, class Op = plus>
class reduction {
public:
  /// Groups take turns at `records` records, so a launch may have any number of them.
  reduction(const device &owner, const T &initial, const Op &op = {}, std::size_t records = 4096)
      : records_(owner, records), counters_(owner, 2, 0), total_(owner, 1, initial), initial_(initial),
        op_(op) {
    if (records == 0 || records > UINT32_MAX)
      throw error(error_kind::invalid_argument, "a reduction has from 1 to 2^32 - 1 records");
  }

  picket::reducer<T, Op> reducer() & { return {{records_.view(), counters_.view()}, total_.view(), op_}; }

  /// The one element that holds the value, for a later kernel.
  view<const T> total() const & { return total_.view(); }

  /// Waits for the device, returns the value, and starts again from the initial one. It throws, and also
  /// starts again, if only some groups of a launch have contributed.
  T take() {
    if (counters_.read() != std::vector<std::uint32_t>{0, 0}) {
      reset();
      throw error(error_kind::kernel_failed,
                  "not every group of a launch contributed to the reduction exactly once");
    }
    T value = initial_;
    total_.read(std::span(&value, 1));
    total_.fill(initial_);
    return value;
  }

  /// Starts again from the initial value, even after a launch that failed.
  void reset() {
    counters_.fill(0);
    total_.fill(initial_);
  }

private:
  buffer<T> records_;
  buffer<std::uint32_t> counters_;
  buffer<T> total_;
  T initial_;
  Op op_;
};

} // namespace picket
