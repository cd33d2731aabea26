#pragma once
#include "Problem.h"

namespace llvm {
class Function;
} // namespace llvm

namespace picket::plugin {

/// What no device could run, among all that `entry` reaches in an extracted module.
std::vector<Problem> validate(const llvm::Function &entry);

} // namespace picket::plugin
