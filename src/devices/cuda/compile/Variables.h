#pragma once
// Each variant of each kernel is a module of its own to the driver, but all share the program's variables.
// Those therefore live in one more module, and the kernels are compiled with their addresses.

#include "devices/cuda/compile/Target.h"
#include "ir/KernelModule.h"

#include <cstdint>
#include <map>

namespace picket::cuda {

using VariableAddresses = std::map<std::string, uint64_t, std::less<>>;

struct VariableModule {
  std::string ptx;                                         ///< Empty if the program has no variables.
  std::map<std::string, std::string, std::less<>> symbols; ///< Each variable's name in the PTX.
};

/// Compiles a program's global and constant variables, with their initial values.
VariableModule compileVariables(const ir::KernelModule &program, const Target &target);

/// Names the variables of kernel IR that have no name, the same way every time.
void nameVariables(llvm::Module &module);

/// Whether the module uses a variable that it must share: one that can change, or whose address matters.
bool usesSharedVariables(const llvm::Module &module);

/// Replaces such variables of a module for NVPTX by their addresses, as far as those are given. The others
/// become the module's own, with names that PTX allows.
void bindVariables(llvm::Module &module, const VariableAddresses &addresses);

} // namespace picket::cuda
