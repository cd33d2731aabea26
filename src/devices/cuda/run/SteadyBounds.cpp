#include "devices/cuda/run/SteadyBounds.h"

#include <llvm/Support/MathExtras.h>

#include <cstring>

namespace picket::cuda {
namespace {

constexpr uint64_t largestBound = 32;
/// A GPU needs about as long for this many work-items with loops as a variant takes to compile.
constexpr uint64_t itemsWorthAVariant = uint64_t{1} << 28;
constexpr size_t maxChoices = 4;

} // namespace

KnownArguments SteadyBounds::note(const runtime::Launch &launch) {
  KnownArguments small;
  for (unsigned parameter : parameters) {
    uint64_t value = 0;
    std::memcpy(&value, launch.arguments[parameter].value, signature.parameters[parameter].size);
    if (value <= largestBound)
      small.emplace_back(parameter, value);
  }
  if (small != latest)
    itemsSinceChange = 0;
  latest = small;
  if (!small.empty() && itemsSinceChange >= itemsWorthAVariant && chosen.size() < maxChoices)
    chosen.insert(small);
  itemsSinceChange = llvm::SaturatingAdd<uint64_t>(itemsSinceChange, ir::volume(launch.globalSize));
  return chosen.contains(small) ? small : KnownArguments();
}

} // namespace picket::cuda
