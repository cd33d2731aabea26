#include "devices/cuda/run/CudaDevice.h"

#include "devices/cuda/run/Executable.h"
#include "devices/cuda/run/Stream.h"

namespace picket::cuda {
namespace {

/// For the padding between local arguments, and the variables of work-group collectives.
constexpr size_t reservedLocalBytes = 3 << 10;

runtime::DeviceInfo describe(const Gpu &gpu) {
  char name[256] = {};
  check(driver().cuDeviceGetName(name, sizeof name - 1, gpu.handle()), "query the GPU");
  size_t memoryBytes = 0;
  check(driver().cuDeviceTotalMem(&memoryBytes, gpu.handle()), "query the GPU");
  auto number = [&](DeviceAttribute which) { return static_cast<unsigned>(gpu.attribute(which)); };
  return {.kind = runtime::DeviceKind::Cuda,
          .name = name,
          .vendor = "NVIDIA Corporation",
          .vendorId = 0x10de,
          .computeUnits = number(DeviceAttribute::Multiprocessors),
          .clockMegahertz = number(DeviceAttribute::ClockKilohertz) / 1000,
          .memoryBytes = memoryBytes,
          .cacheBytes = number(DeviceAttribute::SecondLevelCacheBytes),
          .localBytes = number(DeviceAttribute::MaxSharedBytesPerBlock) - reservedLocalBytes,
          .maxGroupSize = maxGroupSize,
          .maxGroupExtent = {maxGroupSize, maxGroupSize, 64}};
}

class CudaDevice final : public runtime::Device {
public:
  explicit CudaDevice(int ordinal) : gpu(ordinal), deviceInfo(describe(gpu)) {}

  const runtime::DeviceInfo &info() const override { return deviceInfo; }

  std::unique_ptr<runtime::Allocation> allocate(size_t bytes, runtime::MemoryKind kind) override {
    return allocateMemory(gpu, bytes, kind);
  }

  std::unique_ptr<runtime::Allocation> adopt(void *memory, size_t) override {
    return adoptMemory(gpu, memory);
  }

  std::unique_ptr<runtime::Executable> build(const ir::KernelModule &module) override {
    return buildExecutable(gpu, module);
  }

  std::unique_ptr<runtime::Stream> createStream() override { return openStream(gpu); }

private:
  Gpu gpu;
  runtime::DeviceInfo deviceInfo;
};

} // namespace

std::vector<std::unique_ptr<runtime::Device>> createDevices() {
  std::vector<std::unique_ptr<runtime::Device>> devices;
  int count = 0;
  if (!loadDriver() || driver().cuDeviceGetCount(&count) != success)
    return devices;
  for (int ordinal = 0; ordinal < count; ++ordinal)
    if (Gpu(ordinal).capability() >= oldestCapability)
      devices.push_back(std::make_unique<CudaDevice>(ordinal));
  return devices;
}

} // namespace picket::cuda
