#pragma once
// Structured control flow for lowerings. The builder must stand before an instruction, and stands before the
// same one afterwards.

#include <llvm/IR/IRBuilder.h>

namespace picket::ir {

/// Emits `if (condition) body();`.
void emitIf(llvm::IRBuilderBase &builder, llvm::Value *condition, llvm::function_ref<void()> body);

/// Emits `condition ? whenTrue() : whenFalse()`, which evaluates only one side.
llvm::Value *emitChoice(llvm::IRBuilderBase &builder, llvm::Value *condition,
                        llvm::function_ref<llvm::Value *()> whenTrue,
                        llvm::function_ref<llvm::Value *()> whenFalse);

/// Emits `for (index = begin; index < end; index += step) carried = body(index, carried);` with unsigned
/// indices, and returns the last `carried`. That may be null throughout.
llvm::Value *emitLoop(llvm::IRBuilderBase &builder, llvm::Value *begin, llvm::Value *end, llvm::Value *step,
                      llvm::Value *carried,
                      llvm::function_ref<llvm::Value *(llvm::Value *index, llvm::Value *carried)> body);

} // namespace picket::ir
