#pragma once
// The C library's mathematics that kernels may call. Header-only, because the Clang plugin links no
// libpicket.

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace picket::frontend {

/// The name of the `double` form of `name`, such as "sin" for "sinf". Empty if `lowerCMath` does not know it.
inline llvm::StringRef cMathStem(llvm::StringRef name) {
  static constexpr llvm::StringLiteral stems[] = {
      "abs",    "acos",      "acosh",    "asin",   "asinh",   "atan",      "atan2",     "atanh",
      "cbrt",   "ceil",      "copysign", "cos",    "cosh",    "cospi",     "erf",       "erfc",
      "exp",    "exp10",     "exp2",     "expm1",  "fabs",    "fdim",      "fdivide",   "floor",
      "fma",    "fmax",      "fmin",     "fmod",   "frexp",   "hypot",     "ilogb",     "labs",
      "ldexp",  "lgamma",    "llabs",    "llrint", "llround", "log",       "log10",     "log1p",
      "log2",   "logb",      "lrint",    "lround", "modf",    "nearbyint", "nextafter", "pow",
      "powi",   "remainder", "remquo",   "rint",   "round",   "rsqrt",     "scalbn",    "sin",
      "sincos", "sinh",      "sinpi",    "sqrt",   "tan",     "tanh",      "tgamma",    "trunc"};
  if (llvm::is_contained(stems, name))
    return name;
  return name.consume_back("f") && llvm::is_contained(stems, name) ? name : "";
}

inline bool isCMath(llvm::StringRef name) { return !cMathStem(name).empty(); }

} // namespace picket::frontend
