#pragma once
// The `picket.math` functions on x86.

#include <optional>
#include <string>
#include <string_view>

namespace llvm {
class Module;
} // namespace llvm

namespace picket::builtins {

/// Gives every `picket.math` declaration an internal always-inline body: branch-free code, or calls of pure
/// functions that `hostMathSymbol` knows.
///
/// A declaration may have been widened to vectors of any length, under a name such as
/// `picket.math.exp.v16f32`. Its body then uses the vector instructions and routines of `isa`, which is
/// "sse2", "sse4", "avx", "avx2" (with FMA) or "avx512f".
void linkHostMath(llvm::Module &module, std::string_view isa = "sse2");

struct VectorRoutine {
  std::string name;
  unsigned lanes;
};

/// The form of a scalar function whose operands and result are all widened to `lanes`, if there is one.
std::optional<VectorRoutine> vectorRoutine(std::string_view scalarSymbol, std::string_view isa);

/// The address of a scalar function or vector routine, or null.
void *hostMathSymbol(std::string_view name);

} // namespace picket::builtins
