#include "runtime/Transfers.h"

#include "api/cpp/Errors.h"
#include "api/cpp/ExecutorState.h"
#include "api/cpp/Memory.h"

#include <llvm/Support/FormatVariadic.h>

namespace picket {
namespace {

runtime::BufferRange rangeOf(runtime::Device &device, view<const std::byte> bytes, std::string_view subject) {
  return api::findBuffer(device, bytes.data(), bytes.size(), subject).slice(0, bytes.size());
}

/// Whether there is anything to move.
bool checkSizes(size_t source, size_t target) {
  if (source != target)
    throw Error(ErrorKind::InvalidArgument,
                llvm::formatv("cannot copy {0} bytes into {1}: source and target must have one size", source,
                              target));
  return source > 0;
}

/// A view converts to a `std::span`, since it is a contiguous range.
void checkOnHost(const std::byte *memory) {
  if (api::isInBuffer(memory))
    throw Error(ErrorKind::InvalidArgument, "a view of a buffer was given as host memory: use copy()");
}

} // namespace

event executor::upload_bytes(std::span<const std::byte> source, device_bytes target) const {
  return api::guarded([&] {
    if (!checkSizes(source.size(), target.size()))
      return event(state_->submit({}));
    checkOnHost(source.data());
    return event(state_->submit(
        {.work = runtime::writeBuffer(rangeOf(state_->device(), target, "the target"), source.data())}));
  });
}

event executor::download_bytes(device_bytes source, std::span<std::byte> target) const {
  return api::guarded([&] {
    if (!checkSizes(source.size(), target.size()))
      return event(state_->submit({}));
    checkOnHost(target.data());
    return event(state_->submit(
        {.work = runtime::readBuffer(target.data(), rangeOf(state_->device(), source, "the source"))}));
  });
}

event executor::copy_bytes(device_bytes source, device_bytes target) const {
  return api::guarded([&] {
    if (!checkSizes(source.size(), target.size()))
      return event(state_->submit({}));
    if (std::less()(source.begin(), target.end()) && std::less()(target.begin(), source.end()))
      throw Error(ErrorKind::InvalidArgument, "the source and the target of a copy overlap");
    runtime::Device &device = state_->device();
    return event(state_->submit({.work = runtime::copyBuffer(rangeOf(device, target, "the target"),
                                                             rangeOf(device, source, "the source"))}));
  });
}

event executor::fill_bytes(device_bytes target, std::span<const std::byte> pattern) const {
  return api::guarded([&] {
    if (target.empty())
      return event(state_->submit({}));
    return event(state_->submit(
        {.work = runtime::fillBuffer(rangeOf(state_->device(), target, "the target"), pattern)}));
  });
}

} // namespace picket
