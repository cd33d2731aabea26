#pragma once
#include "devices/cuda/run/Gpu.h"
#include "runtime/Device.h"

namespace picket::cuda {

std::unique_ptr<runtime::Allocation> allocateMemory(Gpu &gpu, size_t bytes, runtime::MemoryKind kind);

} // namespace picket::cuda
