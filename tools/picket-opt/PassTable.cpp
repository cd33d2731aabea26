// The passes that tests can run alone.

#include "PassTable.h"

#include "ir/AddressSpaces.h"
#include "ir/Passes.h"

using namespace llvm;

namespace picket {

std::vector<NamedPass> passTable() {
  return {
      {"retarget-to-kernel-ir", ir::retargetToKernelIr},
      {"merge-generic-space", [](Module &module) { ir::remapAddressSpaces(module, {{{4, 0}, {2, 4}}}); }},
      {"llvm", [](Module &module, StringRef pipeline) { ir::runPasses(module, pipeline); }},
  };
}

} // namespace picket
