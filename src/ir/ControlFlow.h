#pragma once
// Structured control flow for lowerings. The builder must stand before an instruction, and stands before the
// same one afterwards.

#include <llvm/IR/IRBuilder.h>

namespace llvm {
class Loop;
} // namespace llvm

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

/// Emits whether a conditional branch or a switch goes to `target` if its operand is `condition`.
llvm::Value *emitGoesTo(llvm::IRBuilderBase &builder, llvm::Instruction &branch, llvm::Value *condition,
                        const llvm::BasicBlock *target);

/// Whether every way from `start` reaches `goal` within the same iteration of `loop`, which holds both. It is
/// null outside of loops.
bool alwaysLeadsTo(const llvm::BasicBlock *start, const llvm::BasicBlock *goal, const llvm::Loop *loop);

} // namespace picket::ir
