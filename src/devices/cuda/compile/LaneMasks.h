#pragma once
#include <llvm/ADT/DenseMap.h>

namespace llvm {
class BasicBlock;
class Function;
class Value;
} // namespace llvm

namespace picket::cuda {

/// For each block with a collective or barrier among "the lanes that reach this call", the mask of the warp's
/// lanes that do. A constant mask is that of the whole warp. It may reshape the function's control flow.
llvm::DenseMap<llvm::BasicBlock *, llvm::Value *> computeLaneMasks(llvm::Function &entry);

} // namespace picket::cuda
