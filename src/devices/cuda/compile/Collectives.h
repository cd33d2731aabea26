#pragma once
#include "devices/cuda/compile/Queries.h"
#include "devices/cuda/compile/Target.h"

namespace picket::cuda {

/// Turns the collectives and barriers of sub-groups into a warp's `.sync` instructions. A sub-group of 8 or
/// 16 lanes is an aligned part of a warp. The fences of barriers must already stand beside them.
void lowerSubGroupOperations(llvm::Function &entry, const ThreadLayout &layout, const Target &target);

} // namespace picket::cuda
