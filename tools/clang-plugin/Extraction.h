#pragma once
#include <llvm/IR/Module.h>

#include <memory>

namespace picket::plugin {

/// Copies `entry`, and the functions and constants that it reaches, into a new module of the same context.
/// Whatever else they name is only declared there. Landing pads and the calls that sanitizers and profilers
/// add are left out, and so is what only they reach.
///
/// It takes time in proportion to the kernel, not to the translation unit.
std::unique_ptr<llvm::Module> extract(llvm::Function &entry);

} // namespace picket::plugin
