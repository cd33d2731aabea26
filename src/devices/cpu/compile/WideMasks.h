#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace picket::cpu {

/// Computes masks as registers of `lanes` 32-bit lanes, for targets without mask registers.
///
/// LLVM would pack each mask into one 128-bit register to combine it or to pass it to another block, and
/// unpack it at every use. This must come just before code generation, since any simplification undoes it.
void keepMasksWide(llvm::Function &function, unsigned lanes);

} // namespace picket::cpu
