#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace picket::cpu {

/// Passes masks between blocks as vectors of 32-bit lanes, for targets without mask registers.
///
/// LLVM would pack each into a 128-bit register at the end of a block and unpack it at every use. This must
/// be the last step before code generation, since any simplification undoes it.
void carryMasksWide(llvm::Function &function);

} // namespace picket::cpu
