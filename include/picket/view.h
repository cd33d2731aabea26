#pragma once
#include <picket/detail/intrinsics.h>

#include <concepts>
#include <type_traits>

namespace picket {

namespace detail {

/// On the host, throws unless `count` indices from `first` on are among `size`. In a kernel it does nothing.
void check_part(std::size_t first, std::size_t count, std::size_t size) __asm__("picketCheckPart");

} // namespace detail

/// An array of `Rank` dimensions that something else owns. Its elements are contiguous, and the last index
/// varies fastest. Kernels reach memory by capturing views. The host may slice and pass them, but only a
/// kernel may touch their elements.
template <class T, int Rank = 1>
class view {
  static_assert(Rank >= 1);

public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  static constexpr int rank = Rank;

  view() = default;

  template <std::integral... Extents>
    requires(sizeof...(Extents) == Rank)
  PICKET_BUILTIN explicit view(T *data, Extents... extents)
      : data_(data), extents_{static_cast<std::size_t>(extents)...} {}

  template <class Mutable>
    requires(std::is_same_v<const Mutable, T> && !std::is_const_v<Mutable>)
  PICKET_BUILTIN view(const view<Mutable, Rank> &other) : view(other.data_, other.extents_, from_array{}) {}

  PICKET_BUILTIN std::size_t extent(int dimension) const { return extents_[dimension]; }
  PICKET_BUILTIN std::size_t size() const { return extents_[0] * row_size(); }
  PICKET_BUILTIN bool empty() const { return size() == 0; }

  PICKET_BUILTIN T *data() const { return data_; }
  PICKET_BUILTIN T *begin() const { return data_; }
  PICKET_BUILTIN T *end() const { return data_ + size(); }

  /// An element or, if there are several dimensions, a view of one fewer.
  PICKET_BUILTIN decltype(auto) operator[](std::size_t index) const {
    if constexpr (Rank == 1) {
      return data_[index];
    } else {
      detail::check_part(index, 1, extents_[0]);
      return view<T, Rank - 1>(data_ + index * row_size(), extents_ + 1, {});
    }
  }

  template <std::integral... Indices>
    requires(sizeof...(Indices) == Rank)
  PICKET_BUILTIN T &operator()(Indices... indices) const {
    std::size_t offset = 0;
    const std::size_t *extent = extents_;
    ((offset = offset * *extent++ + static_cast<std::size_t>(indices)), ...);
    return data_[offset];
  }

  /// `count` indices of the first dimension, from `first` on.
  PICKET_BUILTIN view slice(std::size_t first, std::size_t count) const {
    detail::check_part(first, count, extents_[0]);
    view part = *this;
    part.data_ += first * row_size();
    part.extents_[0] = count;
    return part;
  }

  /// The same elements, or the first of them, with other extents.
  template <std::integral... Extents>
  PICKET_BUILTIN view<T, sizeof...(Extents)> reshape(Extents... extents) const {
    detail::check_part(0, (static_cast<std::size_t>(extents) * ...), size());
    return view<T, sizeof...(Extents)>(data_, extents...);
  }

  PICKET_BUILTIN view<T> flat() const { return reshape(size()); }

private:
  template <class, int>
  friend class view;
  struct from_array {};

  PICKET_BUILTIN view(T *data, const std::size_t *extents, from_array) : data_(data) {
    __builtin_memcpy(extents_, extents, sizeof extents_);
  }

  template <int Dimension = 1>
  PICKET_BUILTIN std::size_t row_size() const {
    if constexpr (Dimension == Rank)
      return 1;
    else
      return extents_[Dimension] * row_size<Dimension + 1>();
  }

  T *data_ = nullptr; // The plugin finds it at the start of the class.
  std::size_t extents_[Rank] = {};
};

template <class T, std::integral... Extents>
view(T *, Extents...) -> view<T, sizeof...(Extents)>;

/// Local memory whose size the host chooses. Make one on the host and capture it: in the kernel it is a view
/// of an array that each group has to itself, and that starts unwritten.
template <class T, int Rank = 1>
class local_array : public view<T, Rank> {
  static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 16);

public:
  /// Until the launch puts an address there, the pointer holds the size in bytes.
  template <std::integral... Extents>
    requires(sizeof...(Extents) == Rank)
  explicit local_array(Extents... extents)
      : view<T, Rank>(reinterpret_cast<T *>(bytes({static_cast<std::size_t>(extents)...})), extents...) {}

private:
  static std::size_t bytes(const std::size_t (&extents)[Rank]) {
    std::size_t total = sizeof(T);
    for (std::size_t extent : extents)
      if (__builtin_mul_overflow(total, extent, &total))
        return SIZE_MAX;
    return total;
  }
};

} // namespace picket
