#pragma once
#include <picket/sub_group.h>
#include <picket/view.h>

namespace picket {

namespace detail {

/// What a work-item and its whole group both know. A function without a dimension counts through all of them,
/// the last one fastest.
class group_member {
public:
  /// How many dimensions the range has.
  PICKET_BUILTIN int rank() const { return rank_; }

  /// The range's size, before it was rounded up to whole groups.
  PICKET_BUILTIN std::size_t global_size() const { return extents_[0] * extents_[1] * extents_[2]; }
  PICKET_BUILTIN std::size_t global_size(int dimension) const { return extents_[rank_ - 1 - dimension]; }

  PICKET_BUILTIN std::size_t group_id() const { return linear<query::group_id, query::group_count>(); }
  PICKET_BUILTIN std::size_t group_id(int dimension) const { return along<query::group_id>(dimension); }
  PICKET_BUILTIN std::size_t group_count() const { return product<query::group_count>(); }
  PICKET_BUILTIN std::size_t group_count(int dimension) const { return along<query::group_count>(dimension); }
  PICKET_BUILTIN std::size_t group_size() const { return product<query::group_size>(); }
  PICKET_BUILTIN std::size_t group_size(int dimension) const { return along<query::group_size>(dimension); }

  /// An array in local memory, which the group shares and which starts unwritten. Each call of `local` in the
  /// source is one array, however often it runs.
  template <class T, std::size_t... Extents>
  PICKET_BUILTIN view<T, sizeof...(Extents)> local() const {
    static_assert(std::is_trivially_copyable_v<T>, "local memory holds trivially copyable values");
    constexpr std::size_t bytes = (sizeof(T) * ... * Extents);
    return view<T, sizeof...(Extents)>(static_cast<T *>(intrinsic::local(bytes, alignof(T))), Extents...);
  }

protected:
  PICKET_BUILTIN group_member(const std::size_t *extents, int rank) : extents_(extents), rank_(rank) {}

  template <query Query>
  PICKET_BUILTIN std::size_t along(int dimension) const {
    const int axis = rank_ - 1 - dimension;
    return axis == 0   ? intrinsic::ask(Query, 0)
           : axis == 1 ? intrinsic::ask(Query, 1)
                       : intrinsic::ask(Query, 2);
  }

  template <query Size>
  PICKET_BUILTIN std::size_t product() const {
    return intrinsic::ask(Size, 0) * (rank_ == 1 ? 1 : intrinsic::ask(Size, 1) * intrinsic::ask(Size, 2));
  }

  template <query Id, query Size>
  PICKET_BUILTIN std::size_t linear() const {
    return linear<Id>(intrinsic::ask(Size, 0), intrinsic::ask(Size, 1));
  }

  template <query Id>
  PICKET_BUILTIN std::size_t linear(std::size_t width, std::size_t height) const {
    const std::size_t x = intrinsic::ask(Id, 0);
    return rank_ == 1 ? x : x + width * (intrinsic::ask(Id, 1) + height * intrinsic::ask(Id, 2));
  }

  const std::size_t *extents_; ///< Three, the fastest first.
  int rank_;
};

struct kernel_entry;

} // namespace detail

/// One work-item of a launch. A kernel that takes an `item` runs once for each.
class item : public detail::group_member {
  using query = detail::query;

public:
  /// The work-item's index in the range. The linear one means nothing unless `in_range()`.
  PICKET_BUILTIN std::size_t global_id() const { return linear<query::global_id>(extents_[0], extents_[1]); }
  PICKET_BUILTIN std::size_t global_id(int dimension) const { return along<query::global_id>(dimension); }

  PICKET_BUILTIN std::size_t local_id() const { return linear<query::local_id, query::group_size>(); }
  PICKET_BUILTIN std::size_t local_id(int dimension) const { return along<query::local_id>(dimension); }

  /// False for the work-items that only fill up a group at the edge of the range.
  PICKET_BUILTIN bool in_range() const {
    using detail::intrinsic::ask;
    return ask(query::global_id, 0) < extents_[0] &&
           (rank_ == 1 || (ask(query::global_id, 1) < extents_[1] && ask(query::global_id, 2) < extents_[2]));
  }

  PICKET_BUILTIN picket::sub_group sub_group() const { return {}; }

  /// Waits for the group's work-items that have not returned. What they all did before in `spaces` is then
  /// visible to each.
  PICKET_BUILTIN void sync(memory_space spaces = memory_space::all,
                           memory_scope scope = memory_scope::group) const {
    detail::intrinsic::barrier(detail::who::alive_group, scope, spaces, 0);
  }

  /// The same, but no work-item of the group may return without getting here. This is OpenCL's `barrier`.
  PICKET_BUILTIN void strict_sync(memory_space spaces = memory_space::all,
                                  memory_scope scope = memory_scope::group) const {
    detail::intrinsic::barrier(detail::who::group, scope, spaces, 0);
  }

private:
  friend class group;
  friend struct detail::kernel_entry;
  PICKET_BUILTIN item(const std::size_t *extents, int rank) : group_member(extents, rank) {}
};

} // namespace picket
