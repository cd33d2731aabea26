#include "runtime/Launch.h"

#include <algorithm>
#include <bit>

namespace picket::runtime {
namespace {

size_t largestDivisor(size_t size, size_t limit, size_t step) {
  for (size_t divisor = std::min(size, limit) / step * step; divisor > 0; divisor -= step)
    if (size % divisor == 0)
      return divisor;
  return 0;
}

} // namespace

Size3 chooseGroupSize(const Kernel &kernel, const Size3 &globalSize) {
  if (kernel.signature->requiredGroupSize)
    return *kernel.signature->requiredGroupSize;
  const KernelInfo &info = kernel.info();
  const DeviceInfo &device = kernel.device->info();
  size_t lanes = std::max(info.subGroupSize, 1U);

  // A small launch gets smaller groups, so that every compute unit has some.
  size_t share = std::bit_floor(ir::volume(globalSize) / device.computeUnits);
  size_t room = std::min({std::max(share, lanes), info.preferredGroupSize, info.maxGroupSize});

  // The first dimension takes all that it can, since it is usually the one that is contiguous in memory.
  Size3 group{1, 1, 1};
  for (size_t dimension = 0; dimension < group.size(); ++dimension) {
    size_t size = std::max<size_t>(globalSize[dimension], 1);
    size_t limit = std::clamp<size_t>(room, 1, device.maxGroupExtent[dimension]);
    size_t chosen = dimension == 0 ? largestDivisor(size, limit, lanes) : 0;
    if (!chosen) {
      bool mayBeRagged = dimension == 0 && size > limit && !kernel.signature->needsUniformGroups;
      chosen = mayBeRagged ? limit : largestDivisor(size, limit, 1);
    }
    group[dimension] = chosen;
    room /= chosen;
  }
  return group;
}

} // namespace picket::runtime
