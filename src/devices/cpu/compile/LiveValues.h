#pragma once
#include "devices/cpu/compile/Divergence.h"
#include "devices/cpu/compile/Synchronization.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/MapVector.h>

namespace picket::cpu {

/// Each value that is needed after some pause, with a bit for each pause that it outlives.
using LiveValues = llvm::MapVector<llvm::Instruction *, llvm::BitVector>;

LiveValues findLiveValues(llvm::Function &function, llvm::ArrayRef<Pause> pauses);

/// Computes those live values again at each use that follow cheaply from ids and from what the group has in
/// common. They then need no memory for each work-item, and their strides stay plain to see.
void recomputeCheapValues(const LiveValues &live, const Divergence &inGroup);

} // namespace picket::cpu
