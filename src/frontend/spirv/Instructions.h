#pragma once
#include "frontend/llvm/ImportedCall.h"

namespace picket::frontend {

/// Turns the `__spirv_*` calls and variables that stand for SPIR-V's instructions in LLVM IR into kernel IR.
/// Returns whether there were any calls. Throws BuildFailed for one that Picket does not support.
bool lowerSpirVInstructions(llvm::Module &module);

namespace spirv {

// Its parts, as `CallLowering`s.
llvm::Value *lowerSynchronization(ImportedCall &call, llvm::StringRef name);
llvm::Value *lowerGroupInstruction(ImportedCall &call, llvm::StringRef name);
llvm::Value *lowerArithmetic(ImportedCall &call, llvm::StringRef name);
llvm::Value *lowerExtendedInstruction(ImportedCall &call, llvm::StringRef name);

/// Who takes part, from the execution scope in the first operand.
ir::Who participantsOf(const ImportedCall &call);

} // namespace spirv
} // namespace picket::frontend
