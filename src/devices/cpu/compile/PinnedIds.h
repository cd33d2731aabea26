#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace picket::cpu {

/// Under a test such as `if (get_local_id(0) == 0)`, puts the constant in place of the id, also in the
/// indices and addresses that were computed from it earlier. A leader's code is then uniform, and stays
/// scalar.
void pinTestedIds(llvm::Function &region);

} // namespace picket::cpu
