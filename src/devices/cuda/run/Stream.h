#pragma once
#include "devices/cuda/run/Gpu.h"
#include "runtime/Device.h"

namespace picket::cuda {

std::unique_ptr<runtime::Stream> openStream(Gpu &gpu);

} // namespace picket::cuda
