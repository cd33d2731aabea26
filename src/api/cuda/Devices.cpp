#include "api/cuda/Modules.h"
#include "api/cuda/Properties.h"
#include "api/cuda/Regions.h"

#include <climits>

using namespace picket;
using namespace picket::cudart;

namespace {

cudaDeviceProp propertiesOf(const runtime::DeviceInfo &info) {
  cudaDeviceProp properties{};
  info.name.copy(properties.name, sizeof properties.name - 1);
  properties.major = computeCapability / 10;
  properties.minor = computeCapability % 10;
  properties.warpSize = 32;
  properties.multiProcessorCount = info.computeUnits;
  properties.clockRate = std::max(info.clockMegahertz, 1U) * 1000;
  properties.integrated = info.usesHostMemory;

  properties.totalGlobalMem = info.memoryBytes;
  properties.totalConstMem = 64 << 10;
  properties.memPitch = INT_MAX;
  properties.textureAlignment = properties.texturePitchAlignment = properties.surfaceAlignment = 256;
  properties.l2CacheSize = std::min<uint64_t>(info.cacheBytes, INT_MAX);
  properties.sharedMemPerBlock = std::min(info.localBytes, defaultSharedBytes);
  properties.sharedMemPerBlockOptin = properties.sharedMemPerMultiprocessor = info.localBytes;

  properties.maxThreadsPerBlock = properties.maxThreadsPerMultiProcessor =
      std::min(info.maxGroupSize, maxBlockSize);
  std::ranges::copy(maxBlockExtent, properties.maxThreadsDim);
  std::ranges::copy(maxGridExtent, properties.maxGridSize);
  properties.maxBlocksPerMultiProcessor = maxBlocksPerProcessor;
  properties.regsPerBlock = properties.regsPerMultiprocessor = 64 << 10;

  properties.deviceOverlap = properties.asyncEngineCount = properties.concurrentKernels = 1;
  properties.canMapHostMemory = properties.unifiedAddressing = properties.managedMemory = 1;
  properties.concurrentManagedAccess = properties.memoryPoolsSupported = 1;
  properties.hostNativeAtomicSupported = info.usesHostMemory;
  return properties;
}

std::atomic<size_t> &limitOf(cudaLimit limit) {
  auto &limits = Context::current().limits;
  require(static_cast<size_t>(limit) < limits.size(), cudaErrorUnsupportedLimit);
  return limits[limit];
}

} // namespace

cudaError_t cudaDriverGetVersion(int *version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaRuntimeGetVersion(int *version) {
  return guarded([&] { give(version, CUDART_VERSION); });
}

cudaError_t cudaGetDeviceCount(int *count) {
  return guarded([&] {
    give(count, 0);
    *count = Context::all().size();
  });
}

cudaError_t cudaGetDevice(int *device) {
  return guarded([&] { give(device, Context::selected().number); });
}

cudaError_t cudaSetDevice(int device) {
  return guarded([&] { Context::at(device).select(); });
}

// All devices report the same capability, and the first is the default.
cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *wanted) {
  return guarded([&] {
    require(wanted);
    give(device, Context::at(0).number);
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
  return guarded([&] { give(properties, propertiesOf(Context::at(device).device.info())); });
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
  return guarded([&] {
    cudaDeviceProp properties = propertiesOf(Context::at(device).device.info());
#define PICKET_CASE(name, number, member)                                                                    \
  case cudaDevAttr##name: return give(value, static_cast<int>(properties.member));
    switch (attribute) { PICKET_CUDA_DEVICE_ATTRIBUTES(PICKET_CASE) }
#undef PICKET_CASE
    throw Refusal{cudaErrorInvalidValue};
  });
}

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
  return guarded([&] { give(flags, Context::selected().flags | cudaDeviceMapHost); });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return guarded([&] { Context::selected().flags = flags; });
}

cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit) {
  return guarded([&] { give(value, limitOf(limit).load()); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return guarded([&] { limitOf(limit) = value; });
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
  return guarded([&] {
    Context::at(device);
    Context::at(peer);
    give(can, 0);
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned) {
  return guarded([&] {
    Context::at(peer);
    throw Refusal{cudaErrorPeerAccessUnsupported};
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return guarded([&] {
    Context::at(peer);
    throw Refusal{cudaErrorPeerAccessNotEnabled};
  });
}

cudaError_t cudaDeviceSynchronize() {
  return guarded([] { Context::current().synchronize(); });
}

cudaError_t cudaDeviceReset() {
  return guarded([] {
    Context &context = Context::selected();
    context.reset();
    removeRegions(context);
    unloadModules(context);
  });
}
