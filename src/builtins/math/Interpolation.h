#pragma once
#include "builtins/Expr.h"

namespace picket::builtins {

/// How many coefficients a polynomial has for each type.
struct Terms {
  int forFloat, forDouble;
};

/// Emits the polynomial that equals `exact` at the Chebyshev points from `low` to `high`. In that range its
/// error is close to the least that so many terms can have.
Expr approximate(Expr x, long double low, long double high, Terms terms,
                 llvm::function_ref<long double(long double)> exact);

} // namespace picket::builtins
