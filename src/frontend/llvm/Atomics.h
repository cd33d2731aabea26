#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace picket::frontend {

/// Turns LLVM's atomic instructions and fences into kernel IR's calls, with their orders and scopes. Returns
/// whether there were any. Throws BuildFailed for a size or scope that kernel IR does not have.
bool lowerLlvmAtomics(llvm::Module &module);

} // namespace picket::frontend
