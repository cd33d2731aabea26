#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace picket::cuda {

/// Lowers fences and work-group barriers, and puts fences around every barrier whose scope is wider than the
/// work-items that meet at it. The barriers of sub-groups stay.
void lowerBarriersAndFences(llvm::Function &entry);

/// Gives LLVM's atomic instructions PTX's scopes. Read-modify-writes become inline PTX, because LLVM drops
/// their order and scope. Address spaces should be inferred first.
void lowerAtomics(llvm::Function &entry);

} // namespace picket::cuda
