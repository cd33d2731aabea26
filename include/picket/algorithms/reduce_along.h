#pragma once
#include <picket/detail/fold.h>
#include <picket/detail/scratch.h>

#include <utility>

namespace picket {

namespace detail {

/// Some dimensions of an array, counted through as one. Neighbours are merged, so that there are few
/// divisions.
template <int Rank>
class dimension_set {
public:
  /// Dimensions come from the last to the first.
  void add(std::size_t extent, std::size_t stride) {
    size_ *= extent;
    if (count_ > 0 && strides_[count_ - 1] * extents_[count_ - 1] == stride) {
      extents_[count_ - 1] *= extent;
    } else if (extent != 1 && size_ != 0 && stride != 0) {
      extents_[count_] = extent;
      strides_[count_++] = stride;
    }
  }

  std::size_t size() const { return size_; }
  /// How many consecutive indices are consecutive in memory too.
  std::size_t contiguous() const { return strides_[0] == 1 ? extents_[0] : 1; }

  std::size_t offset(std::size_t index) const {
    std::size_t total = 0;
    PICKET_UNROLL
    for (int part = 0; part < capacity; ++part) {
      const bool is_last = part + 1 == capacity || part + 1 >= count_;
      total += (is_last ? index : index % extents_[part]) * strides_[part];
      index = is_last ? 0 : index / extents_[part];
    }
    return total;
  }

private:
  static constexpr int capacity = (Rank + 1) / 2;
  std::size_t size_ = 1, extents_[capacity] = {}, strides_[capacity] = {};
  int count_ = 0;
};

/// Each result is cut into `parts` runs of terms. A work-item folds one run or, if the terms lie side by side
/// in memory, a sub-group does.
template <class Source, int Rank, class Op, bool BySubGroup>
struct reduce_parts {
  using T = typename Source::value_type;

  Source source;
  dimension_set<Rank> kept, reduced;
  std::size_t parts, run;
  Op op;
  T initial;
  view<T> results; ///< All first parts, then all second ones. With one part they are final.

  struct terms {
    const reduce_parts &job;
    std::size_t start;
    T operator[](std::size_t index) const { return job.source[start + job.reduced.offset(index)]; }
  };

  event launch(const executor &on) const {
    if constexpr (BySubGroup)
      return on.launch(range(results.size() * lanes).in_groups_of(4 * lanes).with_sub_groups_of(lanes),
                       *this);
    else
      return on.launch(range(results.size()), *this);
  }

  void operator()(item it) const {
    if (!it.in_range())
      return;
    const std::size_t task = BySubGroup ? it.group_id() * 4 + it.sub_group().id() : it.global_id();
    const std::size_t part = parts == 1 ? 0 : task / kept.size();
    const T total = fold(it, {*this, kept.offset(task - part * kept.size())}, part * run);
    if (!BySubGroup || it.sub_group().lane() == 0)
      results[task] = parts == 1 ? static_cast<T>(op(initial, total)) : total;
  }

  T fold(item it, const terms &own, std::size_t begin) const {
    const std::size_t end = least(begin + run, reduced.size());
    if constexpr (BySubGroup)
      return fold_together(it.sub_group(), own, begin, end, op);
    else
      return fold_in_order(own, begin, end, op);
  }
};

template <class Source, int Rank, class Op, class T>
event reduce_along(const executor &on, const Source &source, const dimension_set<Rank> &kept,
                   const dimension_set<Rank> &reduced, view<T> results, const T &initial, const Op &op) {
  if (kept.size() == 0 || reduced.size() == 0)
    return on.fill(results, initial);
  // With few results there would be too few work-items, so their terms are cut into parts.
  const bool by_sub_group = reduced.contiguous() >= lanes;
  const std::size_t team = by_sub_group ? lanes : 1;
  const std::size_t wanted = shape_for(on) == shape::runs ? 1 << 12 : 1 << 17;
  const std::size_t run = most(divide_up(reduced.size(), divide_up(wanted, kept.size() * team)), 64 * team);
  const std::size_t parts = divide_up(reduced.size(), run);

  const scratch memory(on, 0, parts == 1 ? 0 : parts * kept.size() * sizeof(T));
  const view<T> partial = parts == 1 ? results : memory.values<T>();
  event first =
      by_sub_group
          ? reduce_parts<Source, Rank, Op, true>{source, kept, reduced, parts, run, op, initial, partial}
                .launch(on)
          : reduce_parts<Source, Rank, Op, false>{source, kept, reduced, parts, run, op, initial, partial}
                .launch(on);
  if (parts == 1)
    return first;

  dimension_set<2> columns, rows;
  columns.add(kept.size(), 1);
  rows.add(parts, kept.size());
  using partial_source = mapped_view<T, std::identity>;
  return reduce_parts<partial_source, 2, Op, true>{{partial, {}}, columns, rows,    1,
                                                   parts,         op,      initial, results}
      .launch(on);
}

} // namespace detail

/// Reduces the listed dimensions of `input` away. `results` has an element for each index of the others, in
/// their order: `initial`, and then `map(x)` for the elements there, in the order of memory. On one device,
/// floating-point results repeat bit for bit.
template <class T, int Rank, class Result, int ResultRank, class Map, class Op = plus>
event map_reduce_along(const executor &on, view<T, Rank> input, const std::vector<int> &dimensions,
                       view<Result, ResultRank> results, Map map, std::type_identity_t<Result> initial,
                       Op op = {}) {
  static_assert(std::is_same_v<Result, detail::mapped_t<view<T, Rank>, Map>>,
                "the results have the type that the map returns");
  bool is_reduced[Rank] = {};
  for (int dimension : dimensions) {
    if (dimension < 0 || dimension >= Rank || std::exchange(is_reduced[dimension], true))
      throw error(error_kind::invalid_argument, "cannot reduce along dimension " + std::to_string(dimension) +
                                                    ": the input lacks it, or it is listed twice");
  }
  detail::dimension_set<Rank> kept, reduced;
  std::size_t stride = 1;
  for (int dimension = Rank - 1; dimension >= 0; stride *= input.extent(dimension--))
    (is_reduced[dimension] ? reduced : kept).add(input.extent(dimension), stride);
  if (results.size() != kept.size())
    throw error(error_kind::invalid_argument, "the reduction has " + std::to_string(kept.size()) +
                                                  " results, but their view has " +
                                                  std::to_string(results.size()));
  return detail::reduce_along(on, detail::source_of(input, map), kept, reduced, results.flat(), initial, op);
}

} // namespace picket
