#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace picket::cuda {

/// Puts fences around every barrier whose scope is wider than the work-items that meet at it.
void fenceBarriers(llvm::Function &entry);

/// Lowers fences, and the barriers that are left, which are those of work-groups.
/// `warpsStayAligned` says that the lanes of a warp reach a barrier in the same iteration of every loop.
void lowerBarriersAndFences(llvm::Function &entry, bool warpsStayAligned);

/// Gives LLVM's atomic instructions PTX's scopes. Read-modify-writes become inline PTX, because LLVM drops
/// their order and scope. Address spaces should be inferred first. Only CUDA's rules
/// allow the addition of a `float` to flush subnormal numbers, as the hardware's does.
void lowerAtomics(llvm::Function &entry);

} // namespace picket::cuda
