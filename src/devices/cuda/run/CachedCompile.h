#pragma once
#include "devices/cuda/compile/Compiler.h"

namespace picket::cuda {

/// `kernel.compile`, through the cache on disk. NVIDIA's driver has a cache of its own for the step from PTX
/// to machine code.
CompiledKernel compileCached(const PreparedKernel &kernel, const Variant &variant, const Target &target,
                             const VariableAddresses &addresses);

} // namespace picket::cuda
