#pragma once
#include <stdexcept>

namespace picket {

enum class error_kind {
  invalid_argument, ///< A wrong call or setting.
  build_failed,     ///< The device cannot compile a kernel.
  out_of_memory,
  out_of_resources, ///< A launch is beyond the device's limits.
  kernel_failed,    ///< An assertion failed in a kernel, or the device ended it.
  device_failed,
  internal, ///< Picket's own bug.
};

/// What Picket throws.
class error : public std::runtime_error {
public:
  error(error_kind kind, const std::string &message) : std::runtime_error(message), kind_(kind) {}
  error_kind kind() const noexcept { return kind_; }

private:
  error_kind kind_;
};

} // namespace picket
