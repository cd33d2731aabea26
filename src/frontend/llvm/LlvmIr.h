#pragma once
#include "frontend/Frontend.h"
#include "ir/OwnedModule.h"

namespace picket::frontend {

/// Takes bitcode or text for spir64 or nvptx64, or Picket's own kernel IR.
ir::OwnedModule translateLlvmIr(const Source &source);

/// Turns a valid spir64 or nvptx64 module of another compiler into a unit of kernel IR in `language`.
void importModule(llvm::Module &module, llvm::StringRef language);

} // namespace picket::frontend
