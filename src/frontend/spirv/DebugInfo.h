#pragma once
// Picket carries names and lines past the translator itself. Producers write debug instructions that the
// validator or the translator rejects, and the translator drops an `OpLine` that comes without them.

#include "frontend/spirv/Binary.h"

namespace llvm {
class Module;
} // namespace llvm

namespace picket::frontend::spirv {

/// Removes the debug and non-semantic instruction sets. The variables that they named get an `OpName`.
/// The module may be damaged.
void stripDebugInstructions(Binary &binary);

struct Place {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  bool operator==(const Place &) const = default;
};

/// Replaces each `OpLine` of a valid module by a marker that becomes a call. Returns what the markers stand
/// for.
std::vector<Place> markLines(Binary &binary);

/// Turns the markers of the translated module into debug locations.
void applyLines(llvm::Module &module, const std::vector<Place> &places);

} // namespace picket::frontend::spirv
