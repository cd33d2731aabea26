#pragma once
#include "devices/cpu/run/CpuProgram.h"
#include "devices/cpu/run/ThreadPool.h"

namespace picket::cpu {

/// Runs all of a launch's groups, which the pool's threads take in order of their linear ids.
/// Throws KernelFailed if a work-item trapped or made a wild access.
void runLaunch(CpuKernel &kernel, const runtime::Launch &launch, ThreadPool &pool);

} // namespace picket::cpu
