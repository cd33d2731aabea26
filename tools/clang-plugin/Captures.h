#pragma once
#include "Problem.h"

namespace llvm {
class Function;
} // namespace llvm

namespace picket::plugin {

/// Finds the views in the frame that `entry` takes, and records them and the kernel's name in the module's
/// metadata. Any other pointer in the frame is a problem, since it can only point to the host's memory.
std::vector<Problem> describeCaptures(llvm::Function &entry);

} // namespace picket::plugin
