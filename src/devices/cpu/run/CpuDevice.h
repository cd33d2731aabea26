#pragma once
#include "runtime/Device.h"

namespace picket::cpu {

/// Throws InvalidArgument for a wrong setting.
std::unique_ptr<runtime::Device> createDevice();

} // namespace picket::cpu
