#pragma once
// The parts of mathematical functions that are the same on every device. The polynomials have the least
// relative error for their degree.

#include "builtins/Expr.h"

namespace picket::builtins {

/// The base of an exponential or a logarithm.
struct Base {
  double log2; ///< Its logarithm to base 2.

  /// From a name such as "exp", "log2" or "exp10".
  static std::optional<Base> after(llvm::StringRef prefix, llvm::StringRef name);
};

/// Adding this to a `float` of moderate size rounds it to a whole number, which then stands in its low bits.
inline constexpr double roundingShift = 0x1.8p23;

/// The logarithm of `fraction` times 2 to the power `exponent`, for a `float` fraction from 0.75 up to 1.5.
Expr logarithmOfParts(Expr fraction, Expr exponent, Base base);

/// Of any `float`, within 3 units in the last place.
Expr logarithm(Expr x, Base base);

/// The sine or cosine of a `float`, within 2 units in the last place up to `largestPlainAngle` if `mad` is
/// fused.
Expr sineOrCosine(Expr x, bool cosine);
inline constexpr double largestPlainAngle = 0x1p17;

/// `fmod`, which is exact. It needs a fused multiply-add.
Expr truncatedRemainder(Expr x, Expr y);

} // namespace picket::builtins
