#pragma once

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace picket::cpu {

/// Marks the loads that give all of a group's work-items the same value for the same address, although some
/// items make them long before others. Barriers, fences and atomics must still be as the kernel has them.
///
/// Without a race most loads do. The exceptions are in kernels whose items hand memory to each other between
/// barriers, and loads of variables that LLVM has hoisted out of the branch that kept them from racing.
void markStableLoads(llvm::Function &workItem);

void markStable(llvm::Instruction &load);
bool isStable(const llvm::Instruction &load);

} // namespace picket::cpu
