#pragma once
#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace picket::cuda {

/// The integer parameters from which the kernel computes how often a loop runs. With a small constant in
/// their place, such as a filter's radius, those loops can be unrolled completely.
std::vector<unsigned> findLoopBounds(llvm::Function &kernel);

} // namespace picket::cuda
