#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace picket::frontend::cpp {

/// Replaces the calls that `classifyLibraryCall` knows by plain code, `printf` and `picket.trap`.
void lowerLibraryCalls(llvm::Module &module);

} // namespace picket::frontend::cpp
