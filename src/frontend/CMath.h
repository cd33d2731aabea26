#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace picket::frontend {

/// Replaces calls of the C library's mathematics (`sinf`, `frexp`, `lround`, `abs`...) with the built-in
/// library's code. The names may have libdevice's prefixes `__nv_` and, for approximations, `__nv_fast_`. It
/// also replaces the LLVM intrinsics that stand for such calls and that `link` would leave.
///
/// The module must have kernel IR's address spaces. A call whose types do not fit its name stays.
void lowerCMath(llvm::Module &module);

} // namespace picket::frontend
