#include "ir/Text.h"

#include "ir/OwnedModule.h"

namespace picket::ir {

std::string toText(const KernelModule &module) {
  std::string text;
  llvm::raw_string_ostream(text) << *module.load();
  return text;
}

} // namespace picket::ir
