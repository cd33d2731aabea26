#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace picket::builtins {

/// Gives every `picket.math` declaration of a module for NVPTX an internal body. Divisions and square roots
/// whose `!fpmath` allows it become the GPU's fast instructions.
void linkGpuMath(llvm::Module &module);

} // namespace picket::builtins
