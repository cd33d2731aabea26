#pragma once
// NVIDIA's assembler miscompiles some valid PTX. These keep such code from reaching it.

#include <llvm/IR/LegacyPassManager.h>

#include <string>

namespace llvm {
class Function;
} // namespace llvm

namespace picket::cuda {

/// Whether lanes may part at a branch that follows a barrier, and run code that a way around both shares. The
/// assembler of CUDA 13.0 may then never join them again, if aligned barriers tell it that warps are whole.
bool mayStayParted(llvm::Function &entry);

/// Gives each loop a single entry, and each phi a value on every edge. No optimization may follow.
void reshapeForAssembler(llvm::Function &entry);

/// Runs LLVM's code generator without tail duplication, which copies a small loop header into its
/// predecessors, and so gives the loop several entries again.
class LoopKeepingPasses : public llvm::legacy::PassManager {
public:
  void add(llvm::Pass *pass) override;
};

std::string respellForAssembler(llvm::StringRef ptx);

} // namespace picket::cuda
