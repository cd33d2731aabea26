#pragma once
#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/ValueHandle.h>

namespace llvm {
class BasicBlock;
class Function;
} // namespace llvm

namespace picket::cuda {

using LaneMasks = llvm::DenseMap<llvm::BasicBlock *, llvm::WeakTrackingVH>;

/// For each block with a collective or barrier among "the lanes that reach this call", the mask of the warp's
/// lanes that do. Only the bits of a lane's own sub-group count, and a constant mask has them all. Barriers
/// must still be abstract calls. It lowers `__activemask()` itself where votes could deadlock.
LaneMasks computeLaneMasks(llvm::Function &entry, unsigned subGroupSize);

} // namespace picket::cuda
