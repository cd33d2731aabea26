#include "builtins/math/Interpolation.h"

#include <cmath>
#include <numbers>

using namespace llvm;

namespace picket::builtins {

Expr approximate(Expr x, long double low, long double high, Terms terms,
                 function_ref<long double(long double)> exact) {
  int count = x.bits() == 32 ? terms.forFloat : terms.forDouble;
  // Powers of the distance from the middle cancel least. A `float` holds this middle exactly.
  double middle = static_cast<float>((low + high) / 2);
  SmallVector<long double> points, coefficients;
  for (int index = 0; index < count; ++index) {
    points.push_back((high - low) / 2 * std::cos(std::numbers::pi_v<long double> * (index + 0.5L) / count));
    coefficients.push_back(exact(middle + points.back()));
  }
  // Newton's divided differences, which are then multiplied out.
  for (int order = 1; order < count; ++order)
    for (int index = count - 1; index >= order; --index)
      coefficients[index] =
          (coefficients[index] - coefficients[index - 1]) / (points[index] - points[index - order]);
  for (int point = count - 2; point >= 0; --point)
    for (int index = point; index < count - 1; ++index)
      coefficients[index] -= points[point] * coefficients[index + 1];
  return polynomial(x - middle, SmallVector<double>(coefficients.begin(), coefficients.end()));
}

} // namespace picket::builtins
