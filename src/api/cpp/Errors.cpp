#include "api/cpp/Errors.h"

#include "support/Error.h"

#include <picket/detail/kernel.h>
#include <picket/error.h>

namespace picket {
namespace {

error_kind publicKind(ErrorKind kind) {
  switch (kind) {
  case ErrorKind::InvalidArgument:
  case ErrorKind::InvalidOptions: return error_kind::invalid_argument;
  case ErrorKind::InvalidInput:
  case ErrorKind::BuildFailed: return error_kind::build_failed;
  case ErrorKind::OutOfMemory: return error_kind::out_of_memory;
  case ErrorKind::OutOfResources: return error_kind::out_of_resources;
  case ErrorKind::KernelFailed: return error_kind::kernel_failed;
  case ErrorKind::DeviceFailed: return error_kind::device_failed;
  case ErrorKind::Internal: break;
  }
  return error_kind::internal;
}

} // namespace

void api::rethrowAsPublic(const std::string &context) {
  try {
    throw;
  } catch (const Error &failure) {
    throw error(publicKind(failure.kind()), context + failure.what());
  } catch (const std::bad_alloc &) {
    throw error(error_kind::out_of_memory, context + "the host is out of memory");
  }
}

void detail::outside_kernel() {
  throw error(error_kind::invalid_argument,
              "Picket's atomics, fences and barriers work only in a kernel, but the host called one");
}

} // namespace picket
