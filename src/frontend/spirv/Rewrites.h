#pragma once
// Rewrites that keep a module's meaning, for what producers write and the validator or the translator
// refuses.

#include "frontend/spirv/Binary.h"

namespace picket::frontend::spirv {

/// Replaces a scalar `OpConstantNull` and `OpAtomicCompareExchangeWeak`, which LLVM's back end writes.
void replaceSynonyms(Binary &binary);

/// Puts each block after those that dominate it, which the Khronos translator does not do for optimized code.
void orderBlocks(Binary &binary);

} // namespace picket::frontend::spirv
