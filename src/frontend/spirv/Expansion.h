#pragma once
#include "frontend/spirv/Binary.h"

namespace picket::frontend::spirv {

/// Spells out, in a valid module, the instructions that Debian's translator lacks: comparisons and
/// differences of pointers, logical copies, and arithmetic with a carry or a high half.
void expandMissingInstructions(Binary &binary);

} // namespace picket::frontend::spirv
