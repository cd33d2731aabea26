#pragma once
// What Picket's own C++ headers leave in a kernel.

#include <llvm/IR/Instructions.h>

namespace picket::frontend::cpp {

/// The calls of the function `name`, in a list that stays valid while they are replaced.
llvm::SmallVector<llvm::CallInst *> callsOf(llvm::Module &module, llvm::StringRef name);

/// Inlines into `caller` the calls of functions with a body that `wanted` accepts, and those that this brings
/// in. Throws BuildFailed if the result is too large.
void inlineCalls(llvm::Function &caller, llvm::function_ref<bool(const llvm::Function &)> wanted);

/// Inlines the functions marked PICKET_BUILTIN, and no others. They have no lines of their own, so each
/// abstract call gets that of the user's call.
void inlineHeaderBuiltins(llvm::Module &module);

/// A new variable in local memory, as a generic pointer of the host's IR.
llvm::Constant *createLocalVariable(llvm::Module &module, llvm::Type *type, llvm::Align alignment,
                                    llvm::StringRef name);

/// Gives each call site of `local<T, N>()` its array, named after the variable that it initializes.
void defineLocalArrays(llvm::Module &module);

} // namespace picket::frontend::cpp
