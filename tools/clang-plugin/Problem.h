#pragma once
#include <llvm/IR/DebugLoc.h>

#include <string>
#include <vector>

namespace picket::plugin {

/// Something that a kernel may not do.
struct Problem {
  std::string message;
  /// Where it happens, then the calls that lead there. Empty without debug information.
  std::vector<llvm::DebugLoc> places;
};

} // namespace picket::plugin
