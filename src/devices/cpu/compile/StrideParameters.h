#pragma once
#include <cstdint>

namespace llvm {
class Function;
} // namespace llvm

namespace picket::cpu {

/// A bit, by index, for each of a kernel's first few integer parameters that multiply an index, as `step`
/// does in `x[i * step]`. Such an access is a gather in general, but plain if the parameter is 1, as it
/// mostly is.
uint64_t findStrideParameters(const llvm::Function &kernel);

} // namespace picket::cpu
