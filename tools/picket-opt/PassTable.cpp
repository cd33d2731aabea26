// The passes that tests can run alone.

#include "PassTable.h"

#include "ir/Passes.h"

using namespace llvm;

namespace picket {

std::vector<NamedPass> passTable() {
  return {
      {"llvm", [](Module &module, StringRef pipeline) { ir::runPasses(module, pipeline); }},
  };
}

} // namespace picket
