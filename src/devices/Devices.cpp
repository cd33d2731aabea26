// The one place that knows every device.

#include "devices/check/CheckDevice.h"
#include "devices/cpu/run/CpuDevice.h"
#include "devices/cuda/run/CudaDevice.h"
#include "runtime/Device.h"
#include "support/Error.h"
#include "support/Settings.h"

namespace picket::runtime {
namespace {

std::vector<Device *> findDevices() {
  std::optional<std::string> only = settings::text("PICKET_DEVICE");
  if (only && *only != "cpu" && *only != "cuda" && *only != "check")
    throw Error(ErrorKind::InvalidArgument,
                "PICKET_DEVICE is '" + *only + "', but must be cpu, cuda or check");
  std::vector<Device *> found;
  if (!only || *only == "cuda")
    for (std::unique_ptr<Device> &gpu : cuda::createDevices())
      found.push_back(gpu.release());
  if (!only || *only == "cpu")
    found.push_back(cpu::createDevice().release());
  if (only == "check")
    found.push_back(check::createDevice().release());
  return found;
}

} // namespace

std::span<Device *const> devices() {
  // Never destroyed: a host program may still use a device from its own exit handlers.
  static const auto &found = *new std::vector<Device *>(findDevices());
  return found;
}

} // namespace picket::runtime
