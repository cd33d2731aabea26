#pragma once

namespace llvm {
class Instruction;
class LoopInfo;
} // namespace llvm

namespace picket::cuda {

/// Whether lanes that come to a branch in the same iteration of every loop all take the same way. The answer
/// errs towards no. Loops must have one preheader and one latch.
bool isUniformBranch(const llvm::Instruction &branch, const llvm::LoopInfo &loops);

} // namespace picket::cuda
