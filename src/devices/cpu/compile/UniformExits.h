#pragma once
#include "devices/cpu/compile/Divergence.h"

namespace picket::cpu {

/// Makes two branches of a loop exit such as `k < limit && x < 4`, which the optimizer has made one, where
/// one half is uniform. That half then needs no mask. Returns whether it changed the function.
bool splitUniformExits(llvm::Function &region, const Divergence &divergence);

} // namespace picket::cpu
