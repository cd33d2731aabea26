#pragma once
#include "runtime/Device.h"

namespace picket::cuda {

/// One device for each NVIDIA GPU that Picket can use, in the driver's order. None without a driver.
std::vector<std::unique_ptr<runtime::Device>> createDevices();

} // namespace picket::cuda
