#pragma once
#include "devices/cpu/compile/Divergence.h"
#include "devices/jit/HostTarget.h"

namespace picket::cpu {

struct WidthEstimate {
  double speedUp;   ///< Of one native vector of work-items over the same items in turn.
  unsigned vectors; ///< How many native vectors are worth running side by side.
};

/// `widenable` is `region` with its own vector types split into scalars, and `divergence` is its analysis for
/// one native vector of 32-bit lanes.
WidthEstimate estimateWidth(llvm::Function &region, const Divergence &divergence,
                            const jit::HostTarget &target);

} // namespace picket::cpu
