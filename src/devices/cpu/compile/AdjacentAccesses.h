#pragma once
#include "devices/cpu/compile/Divergence.h"

namespace picket::cpu {

/// Joins a work-item's loads, or stores, of neighbouring elements into one of a short vector, where each
/// would be a gather or a scatter or leave gaps. A record's fields are then fetched whole and transposed.
///
/// `divergence` is stale afterwards.
void joinAdjacentAccesses(llvm::Function &region, const Divergence &divergence);

} // namespace picket::cpu
