#pragma once
// LLVM's unroller does the work. These functions make the decisions that its costs, meant for CPUs, get
// wrong.

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class Function;
class Loop;
class ScalarEvolution;
} // namespace llvm

namespace picket::ir {

/// Asks `choose` about each loop for which the source has no `#pragma unroll`, inner loops first, and has the
/// next unroller make that many copies of its body. 0 leaves the choice to LLVM.
void requestUnrolling(llvm::Function &function,
                      llvm::function_ref<unsigned(llvm::Loop &, llvm::ScalarEvolution &)> choose);

/// Has loops unrolled completely if that makes the indices of a small private array constant, so that it can
/// live in registers. No loop grows beyond `maxInstructions`.
void requestUnrollingOverPrivateArrays(llvm::Function &function, unsigned maxInstructions);

} // namespace picket::ir
