#pragma once
#include "builtins/Table.h"

namespace picket::builtins {

/// The `!fpmath` of a `native_` division or square root, which has no bound.
inline constexpr float nativeError = 0x1p23;

/// Calls `picket.math.NAME` on each element.
Expr deviceMath(llvm::StringRef name, llvm::ArrayRef<Expr> operands);

/// Makes a built-in for `float` and `double` serve `half` too, by computing in `float`.
Table::Emitter widenHalves(Table::Emitter emit);

/// Stores a built-in's second result.
inline void storeTo(const Expr &pointer, const Expr &result) {
  result.builder().CreateStore(result.value(), pointer.value());
}

/// `x` times 2 to the power `exponent`, rounded once.
Expr scaleByPowerOfTwo(Expr x, Expr exponent);

/// A finite number that is not zero, as `fraction` times 2 to the power `exponent`. The fraction's magnitude
/// is at least 0.5 and less than 1.
struct Decomposed {
  Expr fraction, exponent;
  explicit Decomposed(Expr x);
};

inline Expr isOdd(Expr whole) { return floor(whole * 0.5) != whole * 0.5; }

} // namespace picket::builtins
