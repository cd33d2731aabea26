#include "devices/jit/HostStream.h"

#include <chrono>
#include <cstring>

using picket::runtime::Address;

namespace picket::jit {
namespace {

class PassedMarker final : public runtime::Marker {
public:
  void wait() override {}
  uint64_t nanoseconds() override { return std::chrono::nanoseconds(time.time_since_epoch()).count(); }

private:
  std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();
};

std::byte *pointer(Address address) { return reinterpret_cast<std::byte *>(address); }

} // namespace

void HostStream::write(Address target, const void *source, size_t bytes) {
  std::memmove(pointer(target), source, bytes);
}

void HostStream::read(void *target, Address source, size_t bytes) {
  std::memmove(target, pointer(source), bytes);
}

void HostStream::copy(Address target, Address source, size_t bytes) {
  std::memmove(pointer(target), pointer(source), bytes);
}

void HostStream::fill(Address target, std::span<const std::byte> pattern, size_t bytes) {
  // Copies what is filled onto what is not, in pieces that grow until they no longer fit the first-level
  // cache.
  constexpr size_t largePiece = 16 << 10;
  size_t piece = std::min(pattern.size(), bytes);
  std::memcpy(pointer(target), pattern.data(), piece);
  for (size_t filled = piece; filled < bytes; filled += piece) {
    if (piece < largePiece)
      piece = filled;
    std::memcpy(pointer(target) + filled, pointer(target), std::min(piece, bytes - filled));
  }
}

std::unique_ptr<runtime::Marker> HostStream::mark(bool) { return std::make_unique<PassedMarker>(); }

} // namespace picket::jit
