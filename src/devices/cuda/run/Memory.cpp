#include "devices/cuda/run/Memory.h"

namespace picket::cuda {
namespace {

class DeviceAllocation final : public runtime::Allocation {
public:
  DeviceAllocation(Gpu &gpu, size_t bytes, bool managed) : memory(gpu, driver().cuMemFree) {
    check(managed ? driver().cuMemAllocManaged(&memory.handle, bytes, managedForAllStreams)
                  : driver().cuMemAlloc(&memory.handle, bytes),
          "allocate " + std::to_string(bytes) + " bytes of GPU memory");
  }

  runtime::Address address() const override { return memory.handle; }

private:
  Gpu::Owned<DevicePointer> memory;
};

class PinnedAllocation final : public runtime::Allocation {
public:
  PinnedAllocation(Gpu &gpu, size_t bytes) : memory(gpu, driver().cuMemFreeHost) {
    check(driver().cuMemHostAlloc(&memory.handle, bytes, pinnedForAllDevices),
          "allocate " + std::to_string(bytes) + " bytes of pinned memory");
  }

  runtime::Address address() const override { return reinterpret_cast<runtime::Address>(memory.handle); }

private:
  Gpu::Owned<void *> memory;
};

class BorrowedAllocation final : public runtime::Allocation {
public:
  explicit BorrowedAllocation(runtime::Address start) : start(start) {}
  runtime::Address address() const override { return start; }

private:
  runtime::Address start;
};

} // namespace

std::unique_ptr<runtime::Allocation> adoptMemory(Gpu &gpu, void *memory) {
  Gpu::Current current(gpu);
  auto onHost = reinterpret_cast<DevicePointer>(memory);
  DevicePointer onDevice = 0;
  if (driver().cuPointerGetAttribute(&onDevice, PointerAttribute::OnDevice, onHost) != success ||
      onDevice != onHost)
    return nullptr;
  return std::make_unique<BorrowedAllocation>(onDevice);
}

std::unique_ptr<runtime::Allocation> allocateMemory(Gpu &gpu, size_t bytes, runtime::MemoryKind kind) {
  Gpu::Current current(gpu);
  bytes = std::max<size_t>(bytes, 1);
  if (kind == runtime::MemoryKind::Pinned)
    return std::make_unique<PinnedAllocation>(gpu, bytes);
  return std::make_unique<DeviceAllocation>(gpu, bytes, kind == runtime::MemoryKind::Shared);
}

} // namespace picket::cuda
