#pragma once
#include <picket/device.h>

#include <utility>

namespace picket {

namespace detail {

/// The bytes of a buffer.
class memory {
public:
  memory() = default;
  memory(const executor &owner, std::size_t count, std::size_t element_bytes);
  memory(memory &&other) noexcept : address_(std::exchange(other.address_, nullptr)) {}
  memory &operator=(memory other) noexcept {
    std::swap(address_, other.address_);
    return *this;
  }
  ~memory();

  void *address() const { return address_; }

private:
  void *address_ = nullptr;
};

} // namespace detail

/// An array in a device's memory, which it owns. Its own functions run on the device, so they wait for the
/// device's queues and are done when they return.
template <class T>
class buffer {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T> && alignof(T) <= 256,
                "a buffer holds trivially copyable values");

public:
  using value_type = T;

  /// `size` elements that start unwritten.
  buffer(const picket::device &owner, std::size_t size)
      : device_(owner), memory_(owner, size, sizeof(T)), size_(size) {}
  buffer(const picket::device &owner, std::size_t size, const T &value) : buffer(owner, size) { fill(value); }
  buffer(const picket::device &owner, std::span<const T> values) : buffer(owner, values.size()) {
    write(values);
  }

  /// Views of `other` stay valid, and `other` becomes empty.
  buffer(buffer &&other) noexcept = default;
  buffer &operator=(buffer &&other) noexcept = default;

  const picket::device &device() const { return device_; }
  std::size_t size() const { return memory_.address() ? size_ : 0; }

  /// A view may be used while the buffer lives.
  picket::view<T> view() & { return picket::view<T>(static_cast<T *>(memory_.address()), size()); }
  picket::view<const T> view() const & {
    return picket::view<const T>(static_cast<T *>(memory_.address()), size());
  }

  /// The same with several dimensions. Throws unless they hold as many elements as the buffer.
  auto view(std::integral auto first, std::integral auto... rest) & { return shaped(view(), first, rest...); }
  auto view(std::integral auto first, std::integral auto... rest) const & {
    return shaped(view(), first, rest...);
  }
  void view(auto...) && = delete;

  void fill(const T &value) { device_.fill(view(), value); }
  void write(std::span<const T> values) { device_.upload(values, view()); }
  void read(std::span<T> values) const { device_.download(view(), values); }

  [[nodiscard]] std::vector<T> read() const
    requires(!std::is_same_v<T, bool>)
  {
    std::vector<T> values(size());
    read(values);
    return values;
  }

private:
  template <class Element>
  static auto shaped(picket::view<Element> flat, auto... extents) {
    picket::view<Element, sizeof...(extents)> result(flat.data(), extents...);
    if (result.size() != flat.size() || (std::cmp_less(extents, 0) || ...))
      throw error(error_kind::invalid_argument,
                  "the extents of a view do not multiply to its buffer's size, " +
                      std::to_string(flat.size()));
    return result;
  }

  picket::device device_;
  detail::memory memory_;
  std::size_t size_;
};

template <class Values>
buffer(const device &, const Values &) -> buffer<typename Values::value_type>;

} // namespace picket
