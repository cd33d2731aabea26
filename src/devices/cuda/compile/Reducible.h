#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace picket::cuda {

/// Gives every loop a single entry. NVIDIA's assembler needs that too: it keeps a loop's counter in a
/// register that the whole warp shares even if lanes have come in at different places.
void makeReducible(llvm::Function &entry);

} // namespace picket::cuda
