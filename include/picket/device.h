#pragma once
#include <picket/detail/kernel.h>
#include <picket/error.h>
#include <picket/range.h>

#include <memory>
#include <source_location>
#include <span>
#include <string>
#include <vector>

namespace picket {

namespace detail {
class executor_state;
class event_state;
class memory;
class scratch;
} // namespace detail

enum class device_kind { cpu, cuda, check };

/// Picket makes these, and may add members at the end.
struct device_info {
  device_kind kind;
  std::string name;
  unsigned compute_units; ///< Threads on a CPU, multiprocessors on a GPU.
  std::size_t max_group_size;
  std::size_t local_bytes; ///< For one group.
  std::size_t memory_bytes;
};

/// What a kernel is like once a device has compiled it. Picket makes these, and may add members at the end.
struct kernel_info {
  unsigned sub_group_size;
  std::size_t max_group_size;
  std::size_t local_bytes; ///< Without its `local_array`s.
};

/// The end of a command. Copies name the same one.
class event {
public:
  /// One that has already ended.
  event() = default;

  /// Throws if the command failed, or if its queue has a failure that nobody has been told of.
  void wait() const;
  bool done() const;

private:
  friend class executor;
  friend class queue;
  explicit event(std::shared_ptr<detail::event_state> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::event_state> state_;
};

/// Runs commands on a device, in order. It is a `device`, which returns when the command is done, or a
/// `queue`, which returns at once. Copies name the same one, and any thread may use it.
///
/// A command keeps the buffers that it uses alive.
class executor {
public:
  // Moving copies, so that no executor is ever empty.
  executor(const executor &) = default;
  executor &operator=(const executor &) = default;

  const device_info &info() const;

  /// Runs a copy of `body` for each work-item if it takes an `item`, and for each group if it takes a
  /// `group`.
  template <int Rank, class Body>
  event launch(const range<Rank> &items, const Body &body,
               std::source_location where = std::source_location::current()) const {
    const detail::grid &grid = items.grid_;
    const detail::frame<Body> frame{{grid.extents[0], grid.extents[1], grid.extents[2]}, body};
    return launch_image(detail::image_of<Body, Rank>(), grid, &frame, where);
  }

  /// Compiles the kernel, as its first launch otherwise would. Of `items`, only the rank and a required
  /// sub-group size count.
  template <int Rank, class Body>
  const kernel_info &compile(const range<Rank> &items, const Body &) const {
    return compile_image(detail::image_of<Body, Rank>(), items.grid_);
  }

  // Source and target have one size. Host memory must stay valid until the command has ended.
  template <class T, int Rank>
  event upload(std::type_identity_t<std::span<const T>> source, view<T, Rank> target) const {
    return upload_bytes(std::as_bytes(source), bytes_of(target));
  }
  template <class T, int Rank>
  event download(view<T, Rank> source, std::span<typename view<T, Rank>::value_type> target) const {
    return download_bytes(bytes_of(source), std::as_writable_bytes(target));
  }
  template <class T, int Rank>
  event copy(std::type_identity_t<view<const T, Rank>> source, view<T, Rank> target) const {
    static_assert(!std::is_const_v<T>);
    return copy_bytes(bytes_of(source), bytes_of(target));
  }

  template <class T, int Rank>
  event fill(view<T, Rank> target, const std::type_identity_t<T> &value) const {
    static_assert(!std::is_const_v<T>);
    return fill_bytes(bytes_of(target), std::as_bytes(std::span(&value, 1)));
  }

  /// Waits for a queue's commands, or for those of all a device's queues. Throws if one of them failed.
  void finish() const;

protected:
  explicit executor(std::shared_ptr<detail::executor_state> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::executor_state> state_;

private:
  friend class device;
  friend class queue;
  friend class detail::memory;
  friend class detail::scratch;
  using device_bytes = view<const std::byte>;

  template <class T, int Rank>
  static device_bytes bytes_of(view<T, Rank> values) {
    return device_bytes(reinterpret_cast<const std::byte *>(values.data()), values.size() * sizeof(T));
  }

  event launch_image(detail::kernel_image &image, const detail::grid &grid, const void *frame,
                     const std::source_location &where) const;
  const kernel_info &compile_image(detail::kernel_image &image, const detail::grid &grid) const;
  event upload_bytes(std::span<const std::byte> source, device_bytes target) const;
  event download_bytes(device_bytes source, std::span<std::byte> target) const;
  event copy_bytes(device_bytes source, device_bytes target) const;
  event fill_bytes(device_bytes target, std::span<const std::byte> pattern) const;
};

/// Somewhere to run kernels. A command given to the device itself starts when all its queues are empty, and
/// is done when the call returns.
class device : public executor {
public:
  /// The first of `all()`.
  device();
  /// The first of that kind, or the checker under `picket check`. Throws if there is none.
  explicit device(device_kind kind);
  /// The device that a queue belongs to.
  static device of(const executor &queue);

  /// The devices that PICKET_DEVICE lets the process see, GPUs first.
  static std::vector<device> all();

  friend bool operator==(const device &left, const device &right) { return left.state_ == right.state_; }

private:
  explicit device(std::shared_ptr<detail::executor_state> state) : executor(std::move(state)) {}
};

/// Runs commands in order while the host goes on. Its last copy waits for them when it is destroyed.
class queue : public executor {
public:
  explicit queue(const device &owner);

  /// Holds back the commands that follow until `earlier`, an event of any queue, has ended.
  void start_after(const event &earlier) const;
};

} // namespace picket
