#pragma once
#include <string>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace picket::jit {

/// These change the module.
std::string emitObject(llvm::Module &module, llvm::TargetMachine &machine);
std::string emitAssembly(llvm::Module &module, llvm::TargetMachine &machine);

} // namespace picket::jit
