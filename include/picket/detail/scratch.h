#pragma once
#include <picket/device.h>

namespace picket::detail {

/// Memory that an executor keeps for its algorithms, so that they need not allocate. One object at a time has
/// it, and the commands that use it run in the order of those objects.
class scratch {
public:
  scratch(const executor &owner, std::size_t flag_count, std::size_t value_bytes);
  ~scratch();
  scratch(const scratch &) = delete;
  scratch &operator=(const scratch &) = delete;

  /// Two counters that are zero, and that kernels must leave so.
  view<std::uint32_t> counters() const { return counters_; }

  /// From 1 to 2^30 - 1. The top 30 bits of every flag are less than this, and a kernel may make them equal.
  std::uint32_t epoch() const { return epoch_; }
  view<std::uint64_t> flags() const { return flags_; }

  /// Unwritten memory.
  template <class T>
  view<T> values() const {
    return view<T>(reinterpret_cast<T *>(values_.data()), values_.size() / sizeof(T));
  }

private:
  executor owner_;
  view<std::uint32_t> counters_;
  view<std::uint64_t> flags_;
  view<std::byte> values_;
  std::uint32_t epoch_;
};

} // namespace picket::detail
