#pragma once
// The `picket.math` functions on x86.

#include <string_view>

namespace llvm {
class Module;
} // namespace llvm

namespace picket::builtins {

/// Gives every `picket.math` declaration an internal always-inline body, which may call functions that
/// `hostMathSymbol` knows.
///
/// A declaration may have been widened to vectors of any length, under a name such as
/// `picket.math.exp.v16f32`. Call this after vectorizing: the bodies use the vector instructions and routines
/// of `isa`, which is "sse2", "sse4", "avx", "avx2" (with FMA) or "avx512f".
void linkHostMath(llvm::Module &module, std::string_view isa = "sse2");

/// The address of a function that those bodies call, or that x86 code calls for an instruction it lacks. Null
/// for other names.
void *hostMathSymbol(std::string_view name);

} // namespace picket::builtins
