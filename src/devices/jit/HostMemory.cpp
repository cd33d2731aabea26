#include "devices/jit/HostMemory.h"

#include "support/Error.h"

#include <llvm/Support/MathExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <atomic>
#include <sys/mman.h>
#include <unistd.h>

namespace picket::jit {
namespace {

constexpr size_t baseAlignment = 256;
// A kernel that runs a group's worth past the end of a buffer goes unnoticed on a GPU. Here it would damage
// the heap.
constexpr size_t slack = 4096;
constexpr size_t hugePage = size_t{2} << 20;

class HostAllocation final : public runtime::Allocation {
public:
  HostAllocation(void *owned, runtime::Address start) : owned(owned), start(start) {}
  HostAllocation(const HostAllocation &) = delete;
  HostAllocation &operator=(const HostAllocation &) = delete;
  ~HostAllocation() override { std::free(owned); }
  runtime::Address address() const override { return start; }

private:
  void *owned;
  runtime::Address start;
};

/// Equal indices of buffers that start on huge pages would all fall into one cache set, so each starts a
/// little later than the one before.
size_t nextStagger() {
  static std::atomic<size_t> count;
  return count++ % 16 * (4096 + 3 * baseAlignment);
}

std::string processorField(llvm::StringRef text, llvm::StringRef key) {
  return text.split(key).second.split('\n').first.split(':').second.trim().str();
}

} // namespace

std::unique_ptr<runtime::Allocation> allocateHostMemory(size_t bytes) {
  bool large = bytes >= hugePage;
  size_t alignment = large ? hugePage : baseAlignment;
  size_t stagger = large ? nextStagger() : 0;
  size_t total = llvm::alignTo(bytes + stagger + slack, alignment);
  void *memory = total >= bytes ? std::aligned_alloc(alignment, total) : nullptr;
  if (!memory)
    throw Error(ErrorKind::OutOfMemory, "cannot allocate " + std::to_string(bytes) + " bytes of host memory");
  if (large)
    madvise(memory, total, MADV_HUGEPAGE);
  return std::make_unique<HostAllocation>(memory, reinterpret_cast<runtime::Address>(memory) + stagger);
}

std::unique_ptr<runtime::Allocation> borrowHostMemory(void *memory) {
  return std::make_unique<HostAllocation>(nullptr, reinterpret_cast<runtime::Address>(memory));
}

runtime::DeviceInfo describeHost() {
  auto file = llvm::MemoryBuffer::getFileAsStream("/proc/cpuinfo");
  llvm::StringRef text = file ? (*file)->getBuffer() : "model name: x86-64 processor";
  std::string vendor = processorField(text, "vendor_id");
  double megahertz = 0;
  llvm::StringRef(processorField(text, "cpu MHz")).getAsDouble(megahertz);
  return {.name = processorField(text, "model name"),
          .vendor = vendor,
          .vendorId = vendor == "AuthenticAMD"   ? 0x1022U
                      : vendor == "GenuineIntel" ? 0x8086U
                                                 : 0U,
          .clockMegahertz = static_cast<unsigned>(megahertz),
          .memoryBytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
          .cacheBytes = static_cast<uint64_t>(std::max(sysconf(_SC_LEVEL3_CACHE_SIZE), 1L << 20)),
          .localBytes = size_t{256} << 10,
          .maxGroupSize = 1024,
          .maxGroupExtent = {1024, 1024, 1024},
          .usesHostMemory = true};
}

} // namespace picket::jit
