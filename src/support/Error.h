#pragma once
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>

namespace picket {

/// Why something failed. Each interface turns this into a status code or an exception of its own.
enum class ErrorKind {
  InvalidArgument, ///< A wrong call or setting.
  InvalidOptions,  ///< Wrong build options.
  InvalidInput,    ///< A damaged or unsupported binary, module or file.
  BuildFailed,     ///< A wrong kernel. The message is the build log.
  OutOfMemory,
  OutOfResources, ///< A kernel or launch that is beyond the device's limits.
  KernelFailed,   ///< A kernel trapped, or the device ended it.
  DeviceFailed,
  Internal, ///< Picket's own bug.
};

class Error : public std::runtime_error {
public:
  Error(ErrorKind kind, const std::string &message) : std::runtime_error(message), errorKind(kind) {}
  ErrorKind kind() const { return errorKind; }

private:
  ErrorKind errorKind;
};

/// Reports a broken invariant as Picket's bug. It throws, because the process is not ours to end.
[[noreturn]] void internalError(std::string_view what,
                                std::source_location where = std::source_location::current());

inline void ensure(bool holds, std::string_view what,
                   std::source_location where = std::source_location::current()) {
  if (!holds)
    internalError(what, where);
}

} // namespace picket
