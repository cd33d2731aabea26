#pragma once
// The parts of mathematical functions that are the same on every device. The polynomials have the least
// relative error for their degree.

#include "builtins/Expr.h"

#include <cmath>

namespace picket::builtins {

/// The base of an exponential or a logarithm.
struct Base {
  long double log2; ///< Its logarithm to base 2.

  /// The logarithm of 2 to this base.
  double step() const { return static_cast<double>(1 / log2); }

  /// From a name such as "exp", "log2" or "exp10".
  static std::optional<Base> after(llvm::StringRef prefix, llvm::StringRef name);
};

/// Adding this to a number like `x` of moderate size rounds it to a whole one, which then stands in its low
/// bits.
inline double roundingShift(const Expr &x) { return std::ldexp(1.5, FloatFormat(x).fractionBits); }

/// An exponential as `power` times 2 to the power `whole`, which also stands in the low bits of `shifted`.
struct SplitPower {
  Expr shifted, whole, power;
  SplitPower(Expr x, Base base);
};

/// Brings `x` to where its exponential only just overflows or vanishes, if it lies beyond. A NaN stays.
Expr clampExponent(Expr x, Base base);

/// Within 3 units in the last place, as are the logarithms.
Expr exponential(Expr x, Base base);

Expr logarithm(Expr x, Base base);

/// The logarithm of `fraction` times 2 to the power `exponent`, for a fraction from 0.75 up to 1.5.
Expr logarithmOfParts(Expr fraction, Expr exponent, Base base);

/// `pow` where `x` and the result are positive and normal, and `otherwise` elsewhere. It needs a fused
/// multiply-add.
Expr floatPower(Expr x, Expr y, llvm::function_ref<Expr()> otherwise);

/// The sine or cosine of a `float`, within 2 units in the last place up to `largestPlainAngle` if `mad` is
/// fused.
Expr sineOrCosine(Expr x, bool cosine);
inline constexpr double largestPlainAngle = 0x1p17;

/// `fmod`, which is exact. It needs a fused multiply-add.
Expr truncatedRemainder(Expr x, Expr y);

} // namespace picket::builtins
