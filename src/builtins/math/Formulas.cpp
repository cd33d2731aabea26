#include "builtins/math/Formulas.h"

#include "builtins/families/Mathematics.h"
#include "builtins/math/Bodies.h"

#include <numbers>

using namespace llvm;

namespace picket::builtins {
namespace {

/// Takes as many divisors from `rest` as fit. Their number must be less than 2 to the power of the fraction's
/// bits.
Expr takeMultiple(Expr rest, Expr divisor) {
  rest = fma(-floor(rest / divisor), divisor, rest);
  // The quotient may have been rounded up to a whole number.
  return select(rest < 0, rest + divisor, rest);
}

/// Of `x` times 2 to the power `extra`.
Expr logarithmOfNormal(Expr x, int extra, Base base) {
  Expr pattern = x.asInteger(), exponent = (pattern - x.like(0.75).asInteger()) >> 23;
  return logarithmOfParts((pattern - (exponent << 23)).asFloat(), (exponent + extra).toFloat(32), base);
}

} // namespace

std::optional<Base> Base::after(StringRef prefix, StringRef name) {
  if (!name.consume_front(prefix))
    return std::nullopt;
  if (name.empty())
    return Base{std::numbers::log2e};
  if (name == "2")
    return Base{1};
  return name == "10" ? std::optional(Base{std::numbers::ln10 * std::numbers::log2e}) : std::nullopt;
}

Expr logarithmOfParts(Expr fraction, Expr exponent, Base base) {
  // (ln(1 + f) - f) / f²
  std::array coefficients{-0.500000596, 0.333335459, -0.249934882, 0.199772105,
                          -0.168223932, 0.14982295,  -0.120665841, 0.0541419424};
  double scale = std::numbers::log2e / base.log2;
  for (double &coefficient : coefficients)
    coefficient *= scale;
  Expr f = fraction - 1, curve = polynomial(f, coefficients);
  // The bulk of the linear term is an exact product.
  double bulk = scale >= 1 ? 1 : 0.5;
  Expr rough = mad(exponent, 1 / base.log2, f * bulk);
  return scale == bulk ? mad(f * f, curve, rough) : mad(f, mad(f, curve, scale - bulk), rough);
}

Expr logarithm(Expr x, Base base) {
  Expr positiveAndNormal = (x.asInteger().asUnsigned() - 0x800000) < 0x7f000000;
  return unlessRare(logarithmOfNormal(x, 0, base), ~positiveAndNormal, [&] {
    // The last operand is infinity for infinity, and NaN for NaN and negative numbers.
    Expr special = select(x == 0, -infinity, mad(x, infinity, infinity));
    return select((x > 0) & (x < 1), logarithmOfNormal(x * 0x1p23, -23, base), special);
  });
}

Expr sineOrCosine(Expr x, bool cosine) {
  // The angle is `rest` plus `turns` times pi. A cosine is the sine of an angle that is greater by half of
  // pi.
  Expr angle = abs(x);
  Expr shifted = cosine ? mad(angle, std::numbers::inv_pi, 0.5) + roundingShift
                        : mad(angle, std::numbers::inv_pi, roundingShift);
  Expr turns = cosine ? (shifted - roundingShift) - 0.5 : shifted - roundingShift;
  Expr rest = angle;
  for (double partOfPi : {0x1.921fb6p+1, -0x1.777a5cp-24, -0x1.ee59dap-49})
    rest = mad(turns, -partOfPi, rest);
  Expr square = rest * rest;
  Expr sine = mad(polynomial(square, {-0.166666597, 0.00833306648, -0.000198094349, 2.60511274e-06}) * square,
                  rest, rest);
  Expr sign = shifted.asInteger() << 31;
  return (sine.asInteger() ^ (cosine ? sign : sign ^ (x.asInteger() & 0x80000000))).asFloat();
}

Expr truncatedRemainder(Expr x, Expr y) {
  int reach = FloatFormat(x).fractionBits - 2;
  Expr divisor = abs(y), defined = (abs(x) < infinity) & (divisor > 0);
  // Long division, with most of a fraction's bits as one digit.
  Expr rest = repeatWhile(
      select(defined, abs(x), notANumber),
      [&](Expr left) { return left >= divisor * std::ldexp(1.0, reach); },
      [&](Expr left) {
        Expr excess = Decomposed(left).exponent - Decomposed(divisor).exponent - reach;
        return takeMultiple(left, scaleByPowerOfTwo(divisor, max(excess, 0)));
      });
  return copySign(select(rest < divisor, rest, takeMultiple(rest, divisor)), x);
}

} // namespace picket::builtins
