#pragma once
#include <llvm/ADT/SmallVector.h>

namespace llvm {
class BasicBlock;
class Function;
class Instruction;
} // namespace llvm

namespace picket::cpu {

/// A place where a work-item stops, so that others of its group can run.
struct Pause {
  enum Kind {
    Barrier, ///< Until all living items of the group are there.
    Yield,   ///< For one turn, in a loop that may be waiting for another item.
    Regroup, ///< Until the lanes of its sub-group that a yield held back have caught up.
  };
  Kind kind;
  llvm::BasicBlock *resume; ///< Has one predecessor, which ends in the pause.
};

/// Splits the function's blocks at its pauses and removes its work-group barriers. Then weakens fences,
/// atomics and volatile accesses to what one thread needs when it runs the whole group. Sub-group barriers
/// stay.
llvm::SmallVector<Pause> lowerSynchronization(llvm::Function &workItem);

/// Whether the instruction needs the lanes of a sub-group to run together.
bool needsSubGroup(const llvm::Instruction &instruction);

/// Whether no other thread can reach what the instruction accesses.
bool accessesOwnMemory(const llvm::Instruction &access);

} // namespace picket::cpu
