#pragma once
// What the algorithms read, and how they share it out.

#include <picket/device.h>

namespace picket::detail {

/// A CPU gives each group one work-item and a long run of elements. A GPU gives neighbouring elements to
/// neighbouring work-items. The checker takes that shape too, since it is the one that synchronizes.
enum class shape { runs, tiles };

inline shape shape_for(const executor &on) {
  return on.info().kind == device_kind::cpu ? shape::runs : shape::tiles;
}

/// The sub-group size of the kernels that have tiles.
inline constexpr unsigned lanes = 32;

constexpr std::size_t divide_up(std::size_t dividend, std::size_t divisor) {
  return (dividend + divisor - 1) / divisor;
}
constexpr std::size_t least(std::size_t left, std::size_t right) { return left < right ? left : right; }
constexpr std::size_t most(std::size_t left, std::size_t right) { return left < right ? right : left; }

/// At most `limit` groups, which all have nearly the same number of the tiles.
constexpr std::size_t even_share(std::size_t tiles, std::size_t limit) {
  return divide_up(tiles, divide_up(tiles, limit));
}

/// An array that starts unwritten, even if `T` has no default constructor.
template <class T, std::size_t Size>
struct array_of {
  PICKET_BUILTIN array_of() {}
  PICKET_BUILTIN T &operator[](std::size_t index) { return values[index]; }
  union {
    T values[Size];
  };
};

/// The elements that a GPU's work-item moves with one instruction.
template <class T>
struct alignas(16 % sizeof(T) == 0 ? 16 : alignof(T)) pack
    : array_of<T, 16 % sizeof(T) == 0 ? 16 / sizeof(T) : 1> {
  static constexpr std::size_t size = 16 % sizeof(T) == 0 ? 16 / sizeof(T) : 1;

  PICKET_BUILTIN pack() {}
  PICKET_BUILTIN explicit pack(const T *aligned) {
    __builtin_memcpy(static_cast<void *>(this), reinterpret_cast<const pack *>(aligned), sizeof(pack));
  }
  PICKET_BUILTIN void store(T *aligned) const {
    __builtin_memcpy(reinterpret_cast<pack *>(aligned), this, sizeof(pack));
  }

  static bool fits(const T *address) {
    return reinterpret_cast<std::uintptr_t>(address) % alignof(pack) == 0;
  }
};

/// `map(values[i])`.
template <class T, class Map>
struct mapped_view {
  using value_type = std::remove_cvref_t<std::invoke_result_t<const Map &, const T &>>;
  static constexpr std::size_t pack_size = pack<T>::size;

  PICKET_BUILTIN value_type operator[](std::size_t index) const { return map(values[index]); }
  PICKET_BUILTIN std::size_t size() const { return values.size(); }

  /// The pack that starts at `first`. Only if `has_packs`.
  PICKET_BUILTIN array_of<value_type, pack_size> load(std::size_t first) const {
    pack<T> loaded(&values[first]);
    array_of<value_type, pack_size> mapped;
    PICKET_UNROLL
    for (std::size_t index = 0; index < pack_size; ++index)
      mapped[index] = map(loaded[index]);
    return mapped;
  }

  view<const T> values;
  Map map;
  bool has_packs = pack<T>::fits(values.data());
};

/// `map(i)`.
template <class Map>
struct mapped_indices {
  using value_type = std::remove_cvref_t<std::invoke_result_t<const Map &, std::size_t>>;
  static constexpr std::size_t pack_size = 1;
  static constexpr bool has_packs = true;

  PICKET_BUILTIN value_type operator[](std::size_t index) const { return map(index); }
  PICKET_BUILTIN std::size_t size() const { return count; }

  PICKET_BUILTIN array_of<value_type, 1> load(std::size_t first) const {
    array_of<value_type, 1> mapped;
    mapped[0] = map(first);
    return mapped;
  }

  std::size_t count;
  Map map;
};

template <class T, int Rank, class Map>
mapped_view<std::remove_const_t<T>, Map> source_of(view<T, Rank> values, const Map &map) {
  return {values.flat(), map};
}

template <class Map>
mapped_indices<Map> source_of(const range<1> &indices, const Map &map) {
  if (static_cast<std::ptrdiff_t>(indices.size()) < 0)
    throw error(error_kind::invalid_argument, "a range cannot have a negative extent");
  return {indices.size(), map};
}

/// What `map` makes of an element of `Input`.
template <class Input, class Map>
using mapped_t = typename decltype(source_of(std::declval<Input>(), std::declval<Map>()))::value_type;

/// How many packs a work-item loads before it uses the first, which is what keeps a GPU's memory busy.
inline constexpr std::size_t packs_in_flight = 4;

/// Hands every element to `visit` in one of the launch's work-items, in the order that suits a GPU's memory.
template <std::size_t GroupSize, class Source, class Visit>
void for_each_element(item it, const Source &source, Visit visit) {
  constexpr std::size_t width = Source::pack_size;
  constexpr std::size_t row = GroupSize * width;
  const std::size_t packed = source.has_packs ? source.size() / width * width : 0;
  auto visit_pack = [&](auto loaded) {
    PICKET_UNROLL
    for (std::size_t index = 0; index < width; ++index)
      visit(loaded[index]);
  };

  std::size_t at = it.group_id() * packs_in_flight * row + it.local_id() * width;
  for (; at + (packs_in_flight - 1) * row < packed; at += it.group_count() * packs_in_flight * row) {
    decltype(source.load(0)) loaded[packs_in_flight];
    PICKET_UNROLL
    for (std::size_t index = 0; index < packs_in_flight; ++index)
      loaded[index] = source.load(at + index * row);
    PICKET_UNROLL
    for (std::size_t index = 0; index < packs_in_flight; ++index)
      visit_pack(loaded[index]);
  }
  for (; at < packed; at += row)
    visit_pack(source.load(at));
  for (at = packed + it.global_id(); at < source.size(); at += it.global_size())
    visit(source[at]);
}

} // namespace picket::detail
