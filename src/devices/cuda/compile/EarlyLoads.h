#pragma once

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace picket::cuda {

/// A load of memory that nobody writes during the launch.
bool isInvariantLoad(const llvm::Instruction &instruction);

/// A barrier or a collective.
bool meetsOthers(const llvm::Instruction &instruction);

/// Moves invariant loads to the start of the kernel or of their loop's body, each under the condition that
/// control would have reached it. It must be the last pass, since others would move them back.
void issueLoadsEarly(llvm::Function &entry);

} // namespace picket::cuda
