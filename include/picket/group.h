#pragma once
#include <picket/item.h>

namespace picket {

/// A variable that each work-item of a group has to itself, and that lasts from one `for_each_item` to the
/// next. Copies of it name the same variable.
template <class T>
class per_item {
  static_assert(std::is_trivially_copyable_v<T>, "per-item storage holds trivially copyable values");

public:
  PICKET_BUILTIN T &operator()(const item &) const {
    return *reinterpret_cast<T *>(detail::intrinsic::item_storage() + offset_);
  }

private:
  friend class group;
  PICKET_BUILTIN explicit per_item(std::size_t offset) : offset_(offset) {}
  std::size_t offset_;
};

/// One group of a launch. A kernel that takes a `group` runs once for each, as if on one thread, and its
/// variables are shared with the work-items that it starts.
class group : public detail::group_member {
public:
  /// Runs `body(item)` on all the group's work-items at once. They see what the group has done so far, and
  /// what follows sees what they did. Each has its own copy of a mutable body.
  template <std::invocable<item> Body>
  PICKET_BUILTIN void for_each_item(Body &&body) const {
    run_as_item(body, extents_, rank_);
  }

  /// Per-item storage that starts unwritten.
  template <class T>
  PICKET_BUILTIN picket::per_item<T> per_item() const {
    return picket::per_item<T>(detail::intrinsic::reserve_per_item(sizeof(T), alignof(T)));
  }

  /// Per-item storage that starts as `initial`.
  template <class T>
  PICKET_BUILTIN picket::per_item<T> per_item(const T &initial) const {
    const picket::per_item<T> storage = per_item<T>();
    for_each_item([&](item it) { __builtin_memcpy(static_cast<void *>(&storage(it)), &initial, sizeof(T)); });
    return storage;
  }

private:
  friend struct detail::kernel_entry;
  PICKET_BUILTIN group(const std::size_t *extents, int rank) : group_member(extents, rank) {}

  template <class Body>
  PICKET_UNSEEN static void run_as_item(Body &body, const std::size_t *extents, int rank) {
    detail::intrinsic::item_scope();
    if constexpr (std::is_invocable_v<const Body &, item>) {
      static_cast<const Body &>(body)(item(extents, rank));
    } else {
      Body own = body;
      own(item(extents, rank));
    }
  }
};

} // namespace picket
