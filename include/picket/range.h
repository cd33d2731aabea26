#pragma once
#include <concepts>
#include <cstddef>

namespace picket {

namespace detail {

/// A range as the library takes it. As on a device, the dimension that varies fastest comes first.
struct grid {
  std::size_t extents[3] = {1, 1, 1};
  std::size_t group[3] = {1, 1, 1};
  unsigned rank = 1;
  unsigned sub_group_size = 0; ///< 0 leaves it to the device.
  bool has_groups = false;
};

} // namespace detail

/// The work-items of a launch, in one to three dimensions. The last dimension varies fastest, as in a `view`.
template <int Rank>
class range {
  static_assert(Rank >= 1 && Rank <= 3, "a range has one to three dimensions");

public:
  /// A kernel runs once for each index, in groups that Picket chooses.
  template <std::integral... Extents>
    requires(sizeof...(Extents) == Rank)
  explicit range(Extents... extents) {
    grid_.rank = Rank;
    store_reversed(grid_.extents, extents...);
  }

  /// Gives every group these extents. The range is rounded up to whole groups, and `item::in_range` is false
  /// for the work-items that this adds.
  template <std::integral... Extents>
    requires(sizeof...(Extents) == Rank)
  [[nodiscard]] range in_groups_of(Extents... extents) const {
    range grouped = *this;
    grouped.grid_.has_groups = true;
    store_reversed(grouped.grid_.group, extents...);
    return grouped;
  }

  /// Requires sub-groups of 8, 16 or 32 lanes.
  [[nodiscard]] range with_sub_groups_of(unsigned lanes) const {
    range required = *this;
    required.grid_.sub_group_size = lanes;
    return required;
  }

  std::size_t extent(int dimension) const { return grid_.extents[Rank - 1 - dimension]; }
  std::size_t size() const { return grid_.extents[0] * grid_.extents[1] * grid_.extents[2]; }

private:
  friend class executor;

  static void store_reversed(std::size_t *target, auto... extents) {
    target += Rank;
    ((*--target = static_cast<std::size_t>(extents)), ...);
  }

  detail::grid grid_;
};

template <std::integral... Extents>
range(Extents...) -> range<sizeof...(Extents)>;

} // namespace picket
